"""The pages that are served: labelling, entities and the audit."""
