"""The column that a result gains."""

# The highest id may belong to an entity that is gone, so the ids alone do not say which are free.
HIGHEST = "highest_cluster"
