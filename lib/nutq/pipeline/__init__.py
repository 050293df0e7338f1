"""What the shell scripts stand on: stamps, whole-or-nothing folders and the job launcher.

Every step starts this code even when it has nothing to do, so it uses the standard library only.
"""
