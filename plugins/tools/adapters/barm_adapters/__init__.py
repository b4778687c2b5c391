"""pandas frames as tables, and scikit-learn classifiers as record matchers."""
