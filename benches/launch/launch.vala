// bench-vala KERNEL_FILE: for each line "WAY COUNT" that it reads, prints the nanoseconds of that many launches.

[CCode (cheader_filename = "raw.h")]
extern int64 raw_now ();
[CCode (cheader_filename = "raw.h")]
extern int64 raw_launches (uint64 context, uint64 function, uint64 stream, uint64 x, uint64 y, uint64 output, bool waits, int count);

void serve (string path) throws Error {
    var context = CudaGst.Context.get_default ();
    var stream = new CudaGst.Stream (context);
    var raw_stream = new CudaGst.Stream (context);
    var kernel = new CudaGst.Module.from_file (context, path, null).get_kernel ("axpy");
    var config = CudaGst.LaunchConfig.for_elements (256);
    var x = new CudaGst.Tensor (stream, FLOAT32, { 256 });
    var y = new CudaGst.Tensor (stream, FLOAT32, { 256 });
    var output = new CudaGst.Tensor (stream, FLOAT32, { 256 });
    Value[] args = { 2.0f, x, y, output, 256 };
    stream.synchronize ();

    for (var line = stdin.read_line (); line != null; line = stdin.read_line ()) {
        var words = line.split (" ");
        var count = int.parse (words[1]);
        var start = raw_now ();
        int64 elapsed;
        if (words[0] == "raw") {
            elapsed = raw_launches (context.handle, kernel.handle, raw_stream.handle, x.address, y.address, output.address, false, count);
        } else if (words[0] == "literal") {
            for (var i = 0; i < count; i++)
                kernel.launch (stream, config, { 2.0f, x, y, output, 256 });
            elapsed = raw_now () - start;
        } else {
            for (var i = 0; i < count; i++)
                kernel.launch (stream, config, args);
            elapsed = raw_now () - start;
        }
        (words[0] == "raw" ? raw_stream : stream).synchronize ();
        stdout.printf ("%s\n", elapsed.to_string ());
        stdout.flush ();
    }
}

void main (string[] argv) {
    try {
        serve (argv[1]);
    } catch (Error failure) {
        error ("%s", failure.message);
    }
}
