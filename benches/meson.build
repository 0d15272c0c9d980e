executable('bench-c', 'launch.c', 'raw.c', kwargs: c_program)
executable('bench-vala', 'launch.vala', 'raw.c', kwargs: vala_program)
executable('bench-memory', 'memory.c', 'raw.c', kwargs: c_program)
executable('bench-endurance', 'endurance.c', 'raw.c', kwargs: c_program)
