"""Audio to frame posteriors: a CTC head on a pretrained encoder."""
