gi_docgen = find_program('gi-docgen')

namespaces = {'CudaGst': [gir[0], 'CUDA for GObject languages']}
if gstreamer.found()
  namespaces += {'CudaGstVideo': [video_gir[0], 'GStreamer\'s frames as CudaGst tensors']}
endif

references = []
foreach name, about : namespaces
  settings = configure_file(
    input: 'settings.toml.in',
    output: name + '.toml',
    configuration: {'VERSION': meson.project_version(), 'DESCRIPTION': about[1]},
  )
  if name == 'CudaGst'
    settings = custom_target(
      input: settings,
      output: 'with-guides.toml',
      command: [find_program('python3'), files('guides.py'), '@INPUT@', '@OUTDIR@'],
      build_always_stale: true,
    )
  endif
  arguments = ['--quiet', '--config', settings, '--add-include-path', meson.project_build_root(), '@INPUT@']
  documented = custom_target(
    input: about[0],
    output: name + '.checked',
    command: [gi_docgen, 'check', arguments],
    capture: true,
  )
  references += custom_target(
    input: about[0],
    output: name + '-1.0',
    command: [
      gi_docgen, 'generate', arguments, '--fatal-warnings', '--content-dir', meson.current_source_dir(),
      '--content-dir', meson.current_build_dir(), '--no-namespace-dir', '--output-dir', '@OUTPUT@',
    ],
    depends: documented,
    depend_files: 'urlmap.js',
    install: true,
    install_dir: datadir / 'doc',
  )
endforeach
alias_target('reference', references)
