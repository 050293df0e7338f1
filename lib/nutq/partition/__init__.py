"""Who speaks when: a recording's speech in pieces, and its speakers' turns."""

from nutq.partition.partitioner import Partitioner, Turn, partition
from nutq.partition.pieces import Piece, speech_segments

__all__ = ["Partitioner", "Piece", "Turn", "partition", "speech_segments"]
