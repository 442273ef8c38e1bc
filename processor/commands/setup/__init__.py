"""The questions that `bourse setup` asks, and its trial of the answers. One file a subject."""
