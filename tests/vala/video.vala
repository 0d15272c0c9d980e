// GStreamer's frames from Vala.

void round_trip () throws Error {
    var context = CudaGst.Context.get_default ();
    var stream = new CudaGst.Stream (context);
    var pipeline = (Gst.Bin) Gst.parse_launch ("appsrc name=source format=time ! appsink name=sink sync=false");
    CudaGstVideo.share_context (pipeline, context);
    pipeline.set_state (PLAYING);

    var pixels = new Bytes ({ 1, 2, 3, 4, 5, 6 });
    var tensor = new CudaGst.Tensor.from_bytes (stream, UINT8, { 1, 2, 3 }, pixels);
    var caps = Gst.Caps.from_string ("video/x-raw(memory:CUDAMemory),format=RGB,width=2,height=1");
    new CudaGstVideo.Frame.from_tensor (stream, tensor, caps).push (pipeline.get_by_name ("source"));
    var frame = CudaGstVideo.Frame.pull (stream, pipeline.get_by_name ("sink"), false, 10 * Gst.SECOND);
    assert (frame.format == Gst.Video.Format.RGB && frame.get_plane (0).read (stream).compare (pixels) == 0);
    frame.close ();
    assert (frame.closed);
    pipeline.set_state (NULL);
}

int main (string[] args) {
    Test.init (ref args);
    Gst.init (ref args);
    Test.add_func ("/round-trip", () => {
        try {
            round_trip ();
        } catch (Error failure) {
            error ("%s", failure.message);
        }
    });
    return Test.run ();
}
