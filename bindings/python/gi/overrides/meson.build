python.install_sources('CudaGst.py', '_cudagst_exchange.py', '_cudagst_waiting.py', pure: false, subdir: overrides_subdir)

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
