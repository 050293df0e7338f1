"""The text+ASR diacritizer of Abu Horaira and Chowdhury (2026)."""
