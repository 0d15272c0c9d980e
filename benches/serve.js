import GLib from 'gi://GLib';

/**
 * For each line "WAY COUNT" that it reads, prints the nanoseconds that the way takes.
 *
 * @param {Object<string, function(number)>} ways
 * @param {CudaGst.Stream} stream is waited for outside the time
 */
export function serve(ways, stream) {
    const input = GLib.IOChannel.unix_new(0);
    for (;;) {
        const [status, line] = input.read_line();
        if (status !== GLib.IOStatus.NORMAL)
            break;
        const [way, count] = line.split(' ');
        const start = GLib.get_monotonic_time();
        ways[way](Number(count));
        const elapsed = GLib.get_monotonic_time() - start;
        stream.synchronize();
        print(elapsed * 1000);
    }
}
