glslang = find_program('glslangValidator')
shaders = []
foreach stage : ['vert', 'frag']
  shaders += custom_target(input: f'scene.@stage@', output: f'scene.@stage@.h',
    command: [glslang, '--quiet', '-V', '--vn', f'scene_@stage@', '-o', '@OUTPUT@', '@INPUT@'])
endforeach

headless_gl = declare_dependency(sources: files('gl.c'), include_directories: '.', dependencies: [gio, dependency('egl'), dependency('gl')])
installed = {'install': get_option('installed_tests'), 'install_dir': tests_dir / 'lib'}
libheadless = shared_library('headless', 'device.c', 'memory.c', 'scene.c', 'semaphore.c', shaders,
  dependencies: [headless_gl, dependency('vulkan', version: '>= 1.3')],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  kwargs: installed,
)
headless = declare_dependency(link_with: libheadless, include_directories: '.')

headless_gir = gnome.generate_gir(libheadless,
  sources: 'headless.h',
  namespace: 'Headless',
  nsversion: '1.0',
  includes: 'GObject-2.0',
  header: 'headless.h',
  extra_args: '--quiet',
  fatal_warnings: get_option('werror'),
  install_gir: false,
  install_typelib: installed['install'],
  install_dir_typelib: installed['install_dir'],
)
headless_vapi = gnome.generate_vapi('headless', sources: headless_gir[0], packages: 'gobject-2.0')
