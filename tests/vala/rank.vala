// rank RANK ID_FILE: one of two ranks, which prints what each collective gave it.

CudaGst.Stream stream;

void show (CudaGst.Tensor tensor) throws GLib.Error {
    var bytes = tensor.read (stream);
    var values = (int32*) bytes.get_data ();
    for (var i = 0; i < bytes.get_size () / 4; i++)
        print ("%d ", values[i]);
    print ("\n");
}

Bytes share_id (int rank, string path) throws GLib.Error {
    if (rank == 0)
        FileUtils.set_data (path, CudaGst.Communicator.create_id ().get_data ());
    while (!FileUtils.test (path, EXISTS))
        Thread.usleep (10000);
    return File.new_for_path (path).load_bytes ();
}

int main (string[] args) {
    try {
        var rank = int.parse (args[1]);
        var context = CudaGst.Context.get_default ();
        var ranks = new CudaGst.Communicator (context, share_id (rank, args[2]), rank, 2);
        stream = new CudaGst.Stream (context);
        int32[] values = { 10 * rank + 1, 10 * rank + 2 };
        var own = new CudaGst.Tensor.from_bytes (stream, INT32, { 2 }, new Bytes ((uint8[]) values));
        var four = new CudaGst.Tensor (stream, INT32, { 4 });
        var two = new CudaGst.Tensor (stream, INT32, { 2 });
        var one = two.slice (0, 0, 1, 1).pack (stream);

        ranks.all_reduce (stream, own, two, SUM);
        show (two);
        ranks.broadcast (stream, rank == 1 ? own : null, two, 1);
        show (two);
        ranks.reduce (stream, own, rank == 0 ? two : null, PROD, 0);
        show (two);
        ranks.all_gather (stream, own, four.reshape ({ 2, 2 }));
        show (four);
        ranks.reduce_scatter (stream, own, one, MAX);
        show (one);
        ranks.begin_group ();
        ranks.send (stream, own, 1 - rank);
        ranks.receive (stream, two, 1 - rank);
        ranks.end_group ();
        show (two);
        return 0;
    } catch (GLib.Error error) {
        printerr ("%s\n", error.message);
        return 1;
    }
}
