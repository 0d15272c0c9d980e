// Where gi-docgen's pages link to for the types of other namespaces.
baseURLs = [
    ['CudaGst', '../CudaGst-1.0/'],
    ['GLib', 'https://docs.gtk.org/glib/'],
    ['GObject', 'https://docs.gtk.org/gobject/'],
    ['Gio', 'https://docs.gtk.org/gio/'],
];
