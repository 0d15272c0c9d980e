//! When a connection ends: with its communicator, or with the process.

use std::sync::{Arc, Once, Weak};

use super::connection::Connection;
use super::teardown::{self, GRACE_PERIOD};
use crate::driver;
use crate::runtime::Deferred;
use crate::sync::Mutex;

static CONNECTIONS: Mutex<Vec<Weak<Connection>>> = Mutex::new(Vec::new());

/// Ends the connection when it is dropped, which waits for every stream.
pub(super) struct ConnectionGuard(pub(super) Arc<Connection>);

/// A communicator has a share, and so has each graph with its collectives.
pub(super) type SharedConnection = Arc<Deferred<ConnectionGuard>>;

impl Drop for ConnectionGuard {
    fn drop(&mut self) {
        let _ = self.0.end().map(|done| done.recv_timeout(GRACE_PERIOD));
    }
}

/// To be called once NCCL has started, so that this comes before its own exit handlers.
pub(super) fn end_at_exit(connection: &Arc<Connection>) {
    extern "C" fn end_all() {
        if !driver::is_forked() {
            let connections = std::mem::take(&mut *CONNECTIONS.lock());
            let mut limit = GRACE_PERIOD;
            for connection in connections.iter().filter_map(Weak::upgrade) {
                // NCCL frees no communicator before its graphs, so with one left there is only its last bytes to wait for.
                let _ = connection.context.driver.enter().map(|current| current.finish_discarding());
                if Arc::strong_count(&connection.graphs) > 1 {
                    limit = GRACE_PERIOD / 20;
                }
                drop(connection.end());
            }
            teardown::wait_for_all(limit);
        }
    }
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| driver::at_exit(end_all));
    let mut connections = CONNECTIONS.lock();
    connections.retain(|connection| connection.strong_count() > 0);
    connections.push(Arc::downgrade(connection));
}
