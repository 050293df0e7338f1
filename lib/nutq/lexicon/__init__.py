"""Words as classes of vowelled forms, and the units in which an acoustic model spells them."""
