//! What lets the `h2` crate run under Python's event loop: a socket in memory, and wakers.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Wake, Waker};

use bytes::BytesMut;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

#[derive(Default)]
pub struct Traffic {
    pub incoming: BytesMut,
    pub outgoing: Vec<u8>,
    /// The streams that can go on. 0 stands for the connection, as in HTTP/2.
    pub woken: Vec<u32>,
}

#[derive(Clone, Default)]
pub struct Pipe(Arc<Mutex<Traffic>>);

impl Pipe {
    pub fn traffic(&self) -> MutexGuard<'_, Traffic> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn waker(&self, stream: u32) -> Waker {
        Arc::new(Alarm(self.clone(), stream)).into()
    }
}

struct Alarm(Pipe, u32);

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.0.traffic().woken.push(self.1);
    }
}

impl AsyncRead for Pipe {
    fn poll_read(self: Pin<&mut Self>, _: &mut Context, to: &mut ReadBuf) -> Poll<io::Result<()>> {
        let incoming = &mut self.traffic().incoming;
        if incoming.is_empty() {
            // No waker is needed: whoever brings more bytes polls the connection.
            return Poll::Pending;
        }
        to.put_slice(&incoming.split_to(incoming.len().min(to.remaining())));
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Pipe {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context, data: &[u8]) -> Poll<io::Result<usize>> {
        self.traffic().outgoing.extend_from_slice(data);
        Poll::Ready(Ok(data.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
