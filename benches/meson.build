executable('bench-c', 'launch/launch.c', 'raw.c', kwargs: c_program)
executable('bench-vala', 'launch/launch.vala', 'raw.c', kwargs: vala_program)
executable('bench-memory', 'memory/memory.c', 'raw.c', kwargs: c_program)
executable('bench-endurance', 'memory/endurance.c', 'raw.c', kwargs: c_program)
executable('bench-ordering', 'ordering/ordering.c', 'raw.c', kwargs: c_program)
executable('bench-streams', 'streams/streams.c', 'raw.c', kwargs: c_program)
executable('bench-interop', 'interop/interop.c', 'raw.c',
  kwargs: c_program + {'dependencies': [c_program['dependencies'], headless]})
# For the solver, whose results Python checks.
shared_module('bench-raw', 'raw.c', kwargs: c_program)
