//! The server's side of a gRPC connection, without a socket: bytes go in, calls and bytes come out.
//!
//! grpcio hands each message between threads and writes it by itself, which costs several times
//! as much as a prediction. Here all that has arrived is answered in one write, on one thread.

mod pipe;
mod stream;

use std::mem::take;
use std::pin::Pin;
use std::sync::{Mutex, PoisonError};
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use h2::server::{Builder, Connection, Handshake};
use pipe::Pipe;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
pub use stream::GrpcStream;

const STREAM_WINDOW: u32 = 128 << 10;
const CONNECTION_WINDOW: u32 = 2 << 20;
const MAX_STREAMS: u32 = 1024;
const MAX_HEADER_BYTES: u32 = 16 << 10;

enum State {
    Greeting(Box<Handshake<Pipe>>),
    Open(Box<Connection<Pipe, Bytes>>),
    Closed,
}

/// A stream's number, path and headers.
type Call = (u32, String, Vec<(String, String)>, GrpcStream);

#[pyclass(module = "wugd._core")]
pub struct GrpcConnection {
    pipe: Pipe,
    waker: Waker,
    /// Only so that Python may share it between threads.
    state: Mutex<State>,
}

#[pymethods]
impl GrpcConnection {
    #[new]
    fn new() -> Self {
        let pipe = Pipe::default();
        let handshake = Builder::new()
            .initial_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            // A client may fill the window with frames of one word each.
            .data_frame_budget(16 * CONNECTION_WINDOW as usize)
            .max_concurrent_streams(MAX_STREAMS)
            // Under overload, that many calls may pass their deadlines before they are read.
            .max_pending_accept_reset_streams(MAX_STREAMS as usize)
            .max_header_list_size(MAX_HEADER_BYTES)
            .handshake(pipe.clone());
        Self { waker: pipe.waker(0), pipe, state: Mutex::new(State::Greeting(handshake.into())) }
    }

    /// Takes what has arrived. Gives bytes to send, new calls, woken streams, and whether it is over.
    fn exchange<'py>(
        &mut self,
        py: Python<'py>,
        incoming: &[u8],
    ) -> (Bound<'py, PyBytes>, Vec<Call>, Vec<u32>, bool) {
        self.pipe.traffic().incoming.extend_from_slice(incoming);
        let (mut calls, mut woken) = (Vec::new(), Vec::new());
        loop {
            woken.extend(self.pipe.traffic().woken.drain(..).filter(|&stream| stream != 0));
            self.advance(&mut calls);
            if self.pipe.traffic().woken.is_empty() {
                break;
            }
        }
        let outgoing = take(&mut self.pipe.traffic().outgoing);
        (PyBytes::new(py, &outgoing), calls, woken, matches!(self.state(), State::Closed))
    }

    /// Tells the client to open no more calls here. Those under way go on.
    fn go_away(&mut self) {
        match self.state() {
            State::Open(connection) => connection.graceful_shutdown(),
            state => *state = State::Closed,
        }
    }
}

impl GrpcConnection {
    fn state(&mut self) -> &mut State {
        self.state.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn advance(&mut self, calls: &mut Vec<Call>) {
        let mut context = Context::from_waker(&self.waker);
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        loop {
            match state {
                State::Greeting(handshake) => match Pin::new(handshake).poll(&mut context) {
                    Poll::Pending => return,
                    Poll::Ready(Ok(connection)) => *state = State::Open(connection.into()),
                    Poll::Ready(Err(_)) => *state = State::Closed,
                },
                State::Open(connection) => match connection.poll_accept(&mut context) {
                    Poll::Pending => return,
                    Poll::Ready(Some(Ok((request, responder)))) => {
                        let (number, (head, body)) =
                            (responder.stream_id().as_u32(), request.into_parts());
                        let headers = head.headers.iter().map(|(name, value)| {
                            (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into())
                        });
                        let stream = GrpcStream::new(body, responder, self.pipe.waker(number));
                        calls.push((number, head.uri.path().into(), headers.collect(), stream));
                    }
                    Poll::Ready(_) => *state = State::Closed,
                },
                State::Closed => return,
            }
        }
    }
}
