"""The week's few verbs: collect, check, run and undo."""
