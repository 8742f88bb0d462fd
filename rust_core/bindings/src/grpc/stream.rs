//! One call's messages, each behind a flag of compression and a length.

use std::collections::HashMap;
use std::task::{Context, Poll, Waker};

use bytes::{Buf, BufMut, Bytes, BytesMut};
use h2::server::SendResponse;
use h2::{RecvStream, SendStream};
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue, Response};
use pyo3::exceptions::{PyEOFError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::call::InvalidInput;

const PREFIX: usize = 5;
type Metadata = HashMap<String, String>;

/// No method waits. Where one cannot go on, the connection later names the stream as woken.
#[pyclass(module = "wugd._core")]
pub struct GrpcStream {
    body: RecvStream,
    received: BytesMut,
    responder: SendResponse<Bytes>,
    replies: Option<SendStream<Bytes>>,
    waker: Waker,
}

impl GrpcStream {
    pub fn new(body: RecvStream, responder: SendResponse<Bytes>, waker: Waker) -> Self {
        Self { body, received: BytesMut::new(), responder, replies: None, waker }
    }

    /// Takes in data until there are `size` bytes. Only then may the client send more.
    fn fill(&mut self, size: usize) -> PyResult<bool> {
        while self.received.len() < size {
            match self.body.poll_data(&mut Context::from_waker(&self.waker)) {
                Poll::Pending => return Ok(false),
                Poll::Ready(Some(Ok(data))) => {
                    self.received.extend_from_slice(&data);
                    // Here and below, it fails only on a reset stream, which `is_reset` reports.
                    let _ = self.body.flow_control().release_capacity(data.len());
                }
                Poll::Ready(None) if self.received.is_empty() => {
                    return Err(PyEOFError::new_err(()));
                }
                Poll::Ready(_) => return Err(InvalidInput::new_err("the message is cut short")),
            }
        }
        Ok(true)
    }

    fn respond(&mut self, headers: HeaderMap, is_all: bool) -> Option<SendStream<Bytes>> {
        let mut response = Response::new(());
        *response.headers_mut() = headers;
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
        self.responder.send_response(response, is_all).ok()
    }
}

#[pymethods]
impl GrpcStream {
    /// The next message's length, and whether it is compressed. After the last, `EOFError`.
    fn peek(&mut self) -> PyResult<Option<(u32, bool)>> {
        Ok(self.fill(PREFIX)?.then(|| ((&self.received[1..]).get_u32(), self.received[0] != 0)))
    }

    fn read<'py>(&mut self, py: Python<'py>, size: usize) -> PyResult<Option<Bound<'py, PyBytes>>> {
        let end = size.saturating_add(PREFIX);
        Ok(self.fill(end)?.then(|| PyBytes::new(py, &self.received.split_to(end)[PREFIX..])))
    }

    /// Sends the headers, before the first message.
    fn begin(&mut self, metadata: Metadata) -> PyResult<()> {
        self.replies = self.respond(headers_of(&metadata)?, false);
        Ok(())
    }

    fn write(&mut self, message: &[u8]) -> PyResult<()> {
        let mut framed = Vec::with_capacity(PREFIX + message.len());
        framed.put_u8(0);
        framed.put_u32(message.len().try_into()?);
        framed.extend_from_slice(message);
        let _ = self.replies.as_mut().map(|replies| replies.send_data(framed.into(), false));
        Ok(())
    }

    /// Whether the client has left room for all that was written, and more.
    fn has_room(&mut self) -> bool {
        let Some(replies) = &mut self.replies else { return true };
        replies.reserve_capacity(1);
        let mut context = Context::from_waker(&self.waker);
        while replies.capacity() == 0 {
            if !matches!(replies.poll_capacity(&mut context), Poll::Ready(Some(Ok(_)))) {
                return false;
            }
        }
        true
    }

    fn end(&mut self, metadata: Metadata) -> PyResult<()> {
        let trailers = headers_of(&metadata)?;
        match &mut self.replies {
            Some(replies) => drop(replies.send_trailers(trailers)),
            None => drop(self.respond(trailers, true)),
        }
        Ok(())
    }

    fn is_reset(&mut self) -> bool {
        let mut context = Context::from_waker(&self.waker);
        match &mut self.replies {
            Some(replies) => replies.poll_reset(&mut context).is_ready(),
            None => self.responder.poll_reset(&mut context).is_ready(),
        }
    }
}

fn headers_of(metadata: &Metadata) -> PyResult<HeaderMap> {
    HeaderMap::try_from(metadata).map_err(|error| PyValueError::new_err(error.to_string()))
}
