# Never installed. The second lacks the calls that CUDA 12.4 brought, and wants a current context for a launch.
stand_ins = []
foreach name, flags : {'cuda': [], 'cuda-old': ['-DBEFORE_CUDA_12_4']}
  stand_ins += shared_library(name,
    'captures.c', 'conditionals.c', 'copies.c', 'core.c', 'external.c', 'gl.c', 'graph-changes.c', 'graphs.c', 'green.c',
    'gstreamer.c', 'images.c', 'mem-ops.c', 'math.c', 'memory.c', 'modules.c', 'nccl.c', 'pools.c', 'streams.c', 'virtual.c',
    c_args: ['-D_GNU_SOURCE', flags],
    include_directories: '../../include',
    dependencies: [dependency('glib-2.0'), cc.find_library('dl'), cc.find_library('m')],
    link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    soversion: '1',
  )
endforeach

shared_library('nvcuvid', 'nvcuvid.c', include_directories: '../../include', dependencies: dependency('glib-2.0'), soversion: '1')

shared_library('profiler', 'profiler.c')

subdir('headless')
