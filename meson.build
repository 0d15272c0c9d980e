project('cudagst', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['buildtype=release', 'warning_level=1', 'c_std=gnu11'],
)

fs = import('fs')
gnome = import('gnome')
cc = meson.get_compiler('c')

gobject = dependency('gobject-2.0', version: '>= 2.74')
gio = dependency('gio-2.0')
introspection = dependency('gobject-introspection-1.0')
rust_needs = [dependency('threads'), cc.find_library('dl'), cc.find_library('m')]
gstreamer = dependency('gstreamer-video-1.0', version: '>= 1.22', required: get_option('video'))
wheel = get_option('wheel')
python = import('python').find_installation(wheel ? '' : get_option('python'), required: wheel ? true : get_option('python_override'))

prefix = get_option('prefix')
libdir = prefix / get_option('libdir')
datadir = prefix / get_option('datadir')

# GStreamer installs a CudaGst-1.0 too. Where its files are or could be, ours go into a folder of their own.
system_typelib_dir = introspection.get_variable('typelibdir')
typelib_dir = libdir / 'girepository-1.0'
gir_dir = datadir / 'gir-1.0'
installed_typelib = typelib_dir / 'CudaGst-1.0.typelib'
gjs_dir = datadir / 'cudagst' / 'gjs'
taken = fs.is_file(installed_typelib) and run_command('grep', '-q', 'libcudagst', installed_typelib, check: false).returncode() != 0
if taken or typelib_dir == system_typelib_dir or fs.is_samepath(typelib_dir, system_typelib_dir)
  typelib_dir = libdir / 'cudagst' / 'girepository-1.0'
  gir_dir = datadir / 'cudagst' / 'gir-1.0'
endif
library_dir = get_option('libdir')
if wheel
  library_dir = python.get_install_dir(pure: false, subdir: 'cudagst')
  typelib_dir = library_dir
endif

rust = custom_target('rust',
  output: ['libcudagst_rust.a', 'cudagst-info', 'libcudagst_python.a'] + (gstreamer.found() ? ['libcudagst_video.a'] : []),
  command: [
    find_program('scripts/cargo-build'), find_program('cargo'), meson.current_source_dir(), '@OUTDIR@',
    get_option('optimization') == '0' ? 'debug' : 'release', gstreamer.found().to_string(),
  ],
  env: {'CUDAGST_BUILD_TYPELIB_DIR': typelib_dir, 'CUDAGST_BUILD_SYSTEM_TYPELIB_DIR': system_typelib_dir},
  build_always_stale: true,
  console: true,
  install: true,
  install_dir: [false, get_option('bindir'), false] + (gstreamer.found() ? [false] : []),
)

headers = files('include/cudagst/cudagst-cuda.h', 'include/cudagst/cudagst.h')

# GTypes and the fork handler cannot be unregistered, so the libraries are never unloaded.
exporting = ['-Wl,--version-script=' + meson.current_source_dir() / 'src/cudagst.map', '-Wl,-z,nodelete', '-Wl,--gc-sections']

libcudagst = shared_library('cudagst',
  link_whole: rust[0],
  dependencies: [gobject, gio, rust_needs],
  link_args: exporting,
  # With the headers here, a change to them also runs the scanner again.
  link_depends: [headers, 'src/cudagst.map'],
  version: '1.0.0',
  install: true,
  install_dir: library_dir,
)
cudagst = declare_dependency(link_with: libcudagst, include_directories: 'include', dependencies: [gobject, gio])

if not wheel
  install_headers(headers, 'include/cudagst/dependent.h', 'include/cudagst/view.h', subdir: 'cudagst-1.0/cudagst')
  install_data('bindings/gjs/cudagst.js', install_dir: gjs_dir)
  import('pkgconfig').generate(libcudagst,
    name: 'CudaGst',
    filebase: 'cudagst-1.0',
    description: 'CUDA for GObject languages',
    subdirs: 'cudagst-1.0',
    requires: ['gobject-2.0', 'gio-2.0'],
    variables: {'typelibdir': typelib_dir, 'girdir': gir_dir, 'gjsdir': gjs_dir},
  )
endif

scanning = {
  'nsversion': '1.0',
  'extra_args': ['--quiet'],
  'fatal_warnings': get_option('werror'),
  'install': true,
  'install_gir': not wheel,
  'install_dir_gir': gir_dir,
  'install_dir_typelib': typelib_dir,
}
gir = gnome.generate_gir(libcudagst,
  sources: headers,
  namespace: 'CudaGst',
  # The CU prefixes are what turn CUresult into CudaGst.result, as in GStreamer's namespace.
  identifier_prefix: ['CudaGst', 'CU'],
  symbol_prefix: ['cuda_gst', 'cuda', 'cu'],
  includes: ['GObject-2.0', 'Gio-2.0'],
  header: 'cudagst/cudagst.h',
  export_packages: 'cudagst-1.0',
  kwargs: scanning,
)

with_vala = not wheel and find_program('vapigen', required: get_option('vapi')).found()
if with_vala
  vapi = gnome.generate_vapi('cudagst-1.0', sources: gir[0], packages: ['gobject-2.0', 'gio-2.0'], metadata_dirs: meson.current_source_dir() / 'gir', install: true)
endif

if gstreamer.found()
  subdir('video')
endif

if get_option('reference')
  subdir('docs/reference')
endif

if python.found()
  subdir('bindings/python')
endif

if get_option('tests')
  if not (with_vala and python.found() and gstreamer.found())
    error('The tests need the vapi, the Python override and the video library.')
  endif
  add_languages('vala', native: false)
  tests_dir = get_option('libexecdir') / 'installed-tests/cudagst'
  program = {'install': get_option('installed_tests'), 'install_dir': tests_dir / 'programs'}
  c_program = program + {'dependencies': [cudagst, cc.find_library('dl')]}
  # The C that valac writes is not ours to keep free of warnings.
  vala_program = program + {'dependencies': [c_program['dependencies'], vapi], 'c_args': '-w'}
  subdir('examples')
  subdir('benches')
  subdir('tests')
endif
