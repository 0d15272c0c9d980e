subdir('headless')

executable('example-c', 'scale.c', kwargs: c_program)
executable('example-vala', 'scale.vala', kwargs: vala_program)
