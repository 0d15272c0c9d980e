video_header = files('../include/cudagst/cudagst-video.h')

libcudagst_video = shared_library('cudagst-video',
  link_whole: rust[3],
  dependencies: [cudagst, gstreamer, rust_needs],
  link_args: exporting,
  link_depends: [video_header, '../src/cudagst.map'],
  version: '1.0.0',
  install: true,
  install_dir: library_dir,
)
cudagst_video = declare_dependency(link_with: libcudagst_video, dependencies: [cudagst, gstreamer])

video_gir = gnome.generate_gir(libcudagst_video,
  sources: video_header,
  namespace: 'CudaGstVideo',
  identifier_prefix: 'CudaGstVideo',
  symbol_prefix: 'cuda_gst_video',
  dependencies: [cudagst, gstreamer],
  includes: [gir[0], 'Gst-1.0', 'GstVideo-1.0'],
  header: 'cudagst/cudagst-video.h',
  export_packages: 'cudagst-video-1.0',
  kwargs: scanning,
)

if with_vala
  video_vapi = gnome.generate_vapi('cudagst-video-1.0',
    sources: video_gir[0],
    packages: [vapi, 'gio-2.0', 'gstreamer-1.0', 'gstreamer-video-1.0'],
    install: true,
  )
endif

# A wheel has no place for a plugin, so its users call register_elements().
if not wheel
  install_headers(video_header, subdir: 'cudagst-1.0/cudagst')
  import('pkgconfig').generate(libcudagst_video,
    name: 'CudaGstVideo',
    filebase: 'cudagst-video-1.0',
    description: 'GStreamer\'s frames as CudaGst tensors',
    subdirs: 'cudagst-1.0',
    requires: ['cudagst-1.0', 'gstreamer-video-1.0'],
  )
  shared_module('gstcudagst', 'plugin.c',
    c_args: '-DVERSION="@0@"'.format(meson.project_version()),
    dependencies: cudagst_video,
    install: true,
    install_dir: get_option('libdir') / 'gstreamer-1.0',
    install_rpath: '$ORIGIN/..',
  )
endif
