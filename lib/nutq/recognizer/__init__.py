"""The exported model folder and what it can do."""
