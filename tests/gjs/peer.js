// The other process of the sharing tests. Each line that it reads is a JSON list of a command and its arguments,
// and each line that it prints is a result or an error. Bytes travel as base64, and objects by number.

import CudaGst from 'gi://CudaGst?version=1.0';
import GLib from 'gi://GLib';
import System from 'system';

const context = CudaGst.Context.get_default();
const stream = CudaGst.Stream.new(context);
const objects = [];

const keep = object => objects.push(object) - 1;
const decode = text => new GLib.Bytes(GLib.base64_decode(text));
const encode = bytes => GLib.base64_encode(bytes.toArray());

const commands = {
    open_buffer: descriptor => keep(CudaGst.Buffer.new_from_ipc(context, decode(descriptor))),
    open_event: descriptor => keep(CudaGst.Event.new_from_ipc(context, decode(descriptor))),
    open_pool: fd => keep(CudaGst.MemoryPool.new_from_fd(context, fd)),
    import_buffer: (pool, descriptor) => keep(objects[pool].import_buffer(decode(descriptor))),
    open_physical(fd, size) {
        const memory = CudaGst.PhysicalMemory.new_from_fd(context, fd, size);
        return keep(CudaGst.Reservation.new(context, size, 0).map(0, memory, CudaGst.memAccess_flags.READWRITE).get_buffer());
    },
    new_shareable: size => keep(CudaGst.Buffer.new_shareable(context, size)),
    export: object => encode(objects[object].export_ipc()),
    view_unordered: buffer => keep(objects[buffer].view_unordered()),
    size: buffer => objects[buffer].size,
    read: (buffer, size) => encode(objects[buffer].read(stream, 0, size)),
    write: (buffer, bytes) => objects[buffer].write(stream, 0, decode(bytes)),
    wait_event: event => stream.wait_event(objects[event]),
    record: event => objects[event].record(stream),
    is_done: () => stream.is_done(),
    synchronize: () => context.synchronize(),
    close: object => objects[object].close(),
    forget(object) {
        objects[object] = null;
        System.gc();
        return context.synchronize() && context.trim();
    },
};

const input = GLib.IOChannel.unix_new(0);
for (;;) {
    const [status, line] = input.read_line();
    if (status !== GLib.IOStatus.NORMAL)
        break;
    const [command, ...args] = JSON.parse(line);
    try {
        print(JSON.stringify({result: commands[command](...args) ?? null}));
    } catch (error) {
        print(JSON.stringify({code: error.code, message: error.message}));
    }
}
