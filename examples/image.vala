// Finds an image's mean, its median and the product of its rows, with no CUDA source.
// Build it with: valac --pkg cudagst-1.0 image.vala

int main () {
    try {
        var stream = new CudaGst.Stream (CudaGst.Context.get_default ());
        var image = new CudaGst.Tensor (stream, UINT8, { 480, 640 });
        new CudaGst.Expression ("uint8(index(0) ^ index(1))", null).map_into (stream, {}, image);

        var mean = image.reduce (stream, MEAN, null);
        var median = image.reshape ({ 480 * 640 }).sort (stream, 0).select (0, 480 * 640 / 2);
        var centre = new CudaGst.Expression ("float32(image) - 128", { "image" });
        var rows = centre.map (stream, { image.slice (0, 0, 2, 1) });
        var products = rows.matmul (stream, rows.transpose (null));
        print ("%s\n%s\n%s\n", mean.describe (stream), median.describe (stream), products.describe (stream));
        return 0;
    } catch (GLib.Error error) {
        printerr ("%s\n", error.message);
        return 1;
    }
}
