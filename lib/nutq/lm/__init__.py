"""N-gram language models, and the text and vocabulary that they are made from."""
