package_dir = python.get_install_dir(pure: false, subdir: 'cudagst')
# A wheel leaves PyGObject's folder alone.
overrides_subdir = wheel ? 'cudagst/overrides' : 'gi/overrides'
overrides_dir = python.get_install_dir(pure: false, subdir: overrides_subdir)

python.install_sources('cudagst/__init__.py', 'cudagst/CudaGst.py', 'cudagst/CudaGstVideo.py', 'cudagst/_loading.py',
  'cudagst/py.typed',
  pure: false,
  subdir: 'cudagst',
)
configure_file(
  input: 'cudagst/_places.py.in',
  output: '_places.py',
  configuration: {
    'PACKAGE': prefix / package_dir,
    'LIBRARY': prefix / library_dir / fs.name(libcudagst.full_path()),
    'VIDEO_LIBRARY': gstreamer.found() ? prefix / library_dir / fs.name(libcudagst_video.full_path()) : '',
    'TYPELIBS': prefix / typelib_dir,
    'OVERRIDES': prefix / overrides_dir,
  },
  install_dir: package_dir,
)
foreach name, source : {'CudaGst': gir[0]} + (gstreamer.found() ? {'CudaGstVideo': video_gir[0]} : {})
  custom_target(
    input: source,
    output: name + '.pyi',
    command: [python, files('stubs/generate.py'), '@INPUT@', '@OUTPUT@'],
    depend_files: ['stubs/additions.pyi', 'stubs/video_additions.pyi'],
    install: true,
    install_dir: package_dir,
  )
endforeach

subdir('gi/overrides')
