executable('bench-c', 'launch.c', 'raw.c', kwargs: c_program)
executable('bench-vala', 'launch.vala', 'raw.c', kwargs: vala_program)
