subdir('stand-in')

executable('test-c', 'c/test.c', kwargs: c_program)
executable('test-vala', 'vala/test.vala', kwargs: vala_program)
executable('rank-c', 'c/rank.c', kwargs: c_program)
executable('rank-vala', 'vala/rank.vala', kwargs: vala_program)
executable('test-interop-c', 'c/interop.c', kwargs: c_program + {'dependencies': [c_program['dependencies'], headless]})
executable('test-interop-vala', 'vala/interop.vala',
  kwargs: vala_program + {'dependencies': [vala_program['dependencies'], headless, headless_vapi]})

if get_option('installed_tests')
  install_data('run', install_dir: tests_dir / 'tests', install_mode: 'rwxr-xr-x')
  install_data('../README.md', install_dir: tests_dir)
  foreach folder : ['python', 'gjs']
    install_subdir(folder, install_dir: tests_dir / 'tests', exclude_directories: '__pycache__')
  endforeach
  install_subdir('../bindings/gjs', install_dir: tests_dir / 'bindings')
  foreach folder : ['benches', 'examples', 'gir']
    install_subdir(meson.project_source_root() / folder, install_dir: tests_dir)
  endforeach
endif
