subdir('headless')

executable('example-c', 'scale.c', kwargs: c_program)
executable('example-vala', 'scale.vala', kwargs: vala_program)
executable('image-c', 'image.c', kwargs: c_program)
executable('image-vala', 'image.vala', kwargs: vala_program)
