// Doubles four numbers on the GPU. Build it with: valac --pkg cudagst-1.0 scale.vala

const string SOURCE = """
extern "C" __global__ void scale(float factor, const float *x, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = factor * x[i];
}""";

int main () {
    try {
        var context = CudaGst.Context.get_default ();
        var stream = new CudaGst.Stream (context);
        var scale = new CudaGst.Module.from_source (context, SOURCE, null).get_kernel ("scale");
        float[] values = { 1, 2, 3, 4 };
        var x = new CudaGst.Tensor.from_bytes (stream, FLOAT32, { 4 }, new Bytes ((uint8[]) values));
        var output = new CudaGst.Tensor (stream, FLOAT32, { 4 });
        scale.launch (stream, CudaGst.LaunchConfig.for_elements (4), { 2, x, output, 4 });
        var bytes = output.read (stream);
        var result = (float*) bytes.get_data ();
        print ("%g %g %g %g\n", result[0], result[1], result[2], result[3]);
        return 0;
    } catch (GLib.Error error) {
        printerr ("%s\n", error.message);
        return 1;
    }
}
