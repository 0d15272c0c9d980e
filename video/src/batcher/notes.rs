//! Notes on a compressed frame, which its decoder copies to the picture that it gives, however much later.

use gst::meta::CustomMeta;

const NAME: &str = "CudaGstNotes";

pub(super) fn add(buffer: &mut gst::Buffer, field: &str, value: impl Into<glib::Value> + Send) {
    static REGISTERED: std::sync::Once = std::sync::Once::new();
    REGISTERED.call_once(|| CustomMeta::register(NAME, &[]));
    let buffer = buffer.make_mut();
    if CustomMeta::from_buffer(buffer, NAME).is_err() {
        let _ = CustomMeta::add(buffer, NAME);
    }
    if let Ok(mut notes) = CustomMeta::from_mut_buffer(buffer, NAME) {
        notes.mut_structure().set(field, value);
    }
}

pub(super) fn clear(buffer: &mut gst::Buffer) {
    if let Ok(notes) = CustomMeta::from_mut_buffer(buffer.make_mut(), NAME) {
        let _ = notes.remove();
    }
}

pub(super) fn get<T: for<'a> glib::value::FromValue<'a>>(buffer: &gst::Buffer, field: &str) -> Option<T> {
    CustomMeta::from_buffer(buffer, NAME).ok()?.structure().get(field).ok()
}
