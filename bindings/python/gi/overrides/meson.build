python.install_sources('CudaGst.py', '_cudagst_calls.py', '_cudagst_compute.py', '_cudagst_elements.py', '_cudagst_errors.py',
  '_cudagst_exchange.py', '_cudagst_export.py', '_cudagst_import.py', '_cudagst_records.py', '_cudagst_repr.py', '_cudagst_streams.py',
  pure: false,
  subdir: overrides_subdir,
)
if gstreamer.found()
  python.install_sources('CudaGstVideo.py', pure: false, subdir: overrides_subdir)
endif

shared_module('_cudagst',
  name_prefix: '',
  name_suffix: 'abi3.so',
  link_whole: rust[2],
  dependencies: [cudagst, rust_needs],
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / '_cudagst.map', '-Wl,--gc-sections'],
  link_depends: '_cudagst.map',
  install: true,
  install_dir: overrides_dir,
)
