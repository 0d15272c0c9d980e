// gjs -m memory.js: for each line "WAY SIZE COUNT" that it reads, prints the nanoseconds of that many operations.

import CudaGst from 'gi://CudaGst?version=1.0';
import GLib from 'gi://GLib';
import System from 'system';

const stream = CudaGst.Stream.new(CudaGst.Context.get_default());
let size, bytes, buffer;

const ways = {
    upload: () => buffer.write(stream, 0, bytes) && stream.synchronize(),
    new: () => buffer.read(stream, 0, size),
    allocate: () => CudaGst.Buffer.new(stream, size).close(),
};

const input = GLib.IOChannel.unix_new(0);
for (;;) {
    const [status, line] = input.read_line();
    if (status !== GLib.IOStatus.NORMAL)
        break;
    const [way, wanted, count] = line.split(' ');
    if (size !== Number(wanted)) {
        size = Number(wanted);
        bytes = new GLib.Bytes(new Uint8Array(size).fill(1));
        buffer = CudaGst.Buffer.new(stream, size);
    }
    const start = GLib.get_monotonic_time();
    for (let left = Number(count); left > 0; left--)
        ways[way]();
    // The other languages free their results within the time too.
    System.gc();
    print((GLib.get_monotonic_time() - start) * 1000);
}
