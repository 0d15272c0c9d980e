subdir('stand-in')

executable('test-c', 'c/test.c', kwargs: c_program)
executable('test-vala', 'vala/test.vala', kwargs: vala_program)
executable('rank-c', 'c/rank.c', kwargs: c_program)
executable('rank-vala', 'vala/rank.vala', kwargs: vala_program)
executable('test-interop-c', 'c/interop.c', kwargs: c_program + {'dependencies': [c_program['dependencies'], headless]})
executable('test-interop-vala', 'vala/interop.vala',
  kwargs: vala_program + {'dependencies': [vala_program['dependencies'], headless, headless_vapi]})
# These use members that an older cuda.h lacks.
executable('test-enums-c', 'c/enums.c',
  kwargs: c_program + {'dependencies': [c_program['dependencies'], headless], 'c_args': '-DCUDA_GST_NO_CUDA_H'})
executable('test-enums-vala', 'vala/enums.vala', kwargs: vala_program + {
  'dependencies': [vala_program['dependencies'], headless, headless_vapi],
  'c_args': [vala_program['c_args'], '-DCUDA_GST_NO_CUDA_H'],
})
executable('test-video-c', 'c/video.c', kwargs: c_program + {'dependencies': cudagst_video})
executable('test-video-vala', 'vala/video.vala',
  kwargs: vala_program + {'dependencies': [vala_program['dependencies'], cudagst_video, video_vapi]})

ffmpeg = find_program('ffmpeg', required: false)
clips = [
  '322x242-yuv420p-30.h264', '640x360-yuv420p-30.h264', '1920x1080-yuv420p-300.h264', '3840x2160-yuv420p-120.h264',
  '322x242-yuv420p-30.h265', '322x242-yuv420p10le-30.h265', '321x243-yuv444p-30.h265',
]
foreach clip : ffmpeg.found() ? clips : []
  custom_target(
    output: clip,
    command: [find_program('make-clip'), ffmpeg, '@OUTPUT@'],
    install: get_option('installed_tests'),
    install_dir: tests_dir / 'clips',
  )
endforeach

foreach archive : ffmpeg.found() ? ['codecs', 'pictures', 'timed', 'trimmed'] : []
  custom_target(
    output: archive + '.tar.gz',
    command: [find_program('make-' + archive), ffmpeg, '@OUTPUT@'],
    install: get_option('installed_tests'),
    install_dir: tests_dir / 'clips',
  )
endforeach

if get_option('installed_tests')
  install_data('run', install_dir: tests_dir / 'tests', install_mode: 'rwxr-xr-x')
  install_data('valgrind.supp', install_dir: tests_dir / 'tests')
  install_data('stand-in/stand-in.h', install_dir: tests_dir / 'tests/stand-in')
  install_data('../README.md', '../CHANGELOG.md', '../meson_options.txt', '../pyproject.toml', install_dir: tests_dir)
  foreach folder : ['api', 'c', 'gjs', 'python', 'vala']
    install_subdir(folder, install_dir: tests_dir / 'tests', exclude_directories: '__pycache__')
  endforeach
  install_subdir('../bindings/gjs', install_dir: tests_dir / 'bindings')
  install_data('../bindings/python/stubs/additions.pyi', install_dir: tests_dir / 'bindings/python/stubs')
  foreach folder : ['benches', 'docs', 'examples', 'gir', 'include']
    install_subdir(meson.project_source_root() / folder, install_dir: tests_dir)
  endforeach
endif
