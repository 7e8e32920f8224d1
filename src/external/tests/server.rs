//! A small HTTP server on loopback, which records what it is asked.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    /// In lower case.
    pub headers: String,
    /// Which connection it came on, from 0.
    pub connection: usize,
}

pub enum Reply {
    Bytes(Vec<u8>),
    /// Says nothing until the client leaves.
    Stall,
    /// An HTML page that starts with this text, and never ends.
    Endless(&'static str),
    HangUp,
}

impl Reply {
    /// Each of `headers` ends in CRLF.
    pub fn new(status: u16, headers: &str, body: &[u8]) -> Self {
        let head =
            format!("HTTP/1.1 {status} X\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
        Self::Bytes([head.as_bytes(), body].concat())
    }

    pub fn status(status: u16) -> Self {
        Self::new(status, "", b"")
    }

    pub fn redirect(status: u16, to: &str) -> Self {
        Self::new(status, &format!("Location: {to}\r\n"), b"")
    }

    pub fn html(body: &str) -> Self {
        Self::new(200, "Content-Type: text/html\r\n", body.as_bytes())
    }
}

pub trait Stream: Read + Write + Send {}
impl<T: Read + Write + Send> Stream for T {}

pub struct Server {
    pub address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
    is_stopped: Arc<AtomicBool>,
}

impl Server {
    pub fn start(reply: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::start_on("127.0.0.1", |stream| Box::new(stream), reply)
    }

    /// `wrap` may put TLS around each connection.
    pub fn start_on(
        host: &str,
        wrap: impl Fn(TcpStream) -> Box<dyn Stream> + Send + 'static,
        reply: impl Fn(&Request) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind((host, 0)).unwrap();
        let address = listener.local_addr().unwrap();
        let server = Self { address, requests: Arc::default(), is_stopped: Arc::default() };
        let (requests, is_stopped) = (server.requests.clone(), server.is_stopped.clone());
        let respond = Arc::new(move |request: Request| {
            requests.lock().unwrap().push(request.clone());
            reply(&request)
        });
        thread::spawn(move || {
            let streams = listener.incoming().flatten().take_while(|_| !is_stopped.load(SeqCst));
            for (connection, stream) in streams.enumerate() {
                let (stream, respond) = (wrap(stream), respond.clone());
                thread::spawn(move || serve(stream, connection, &*respond));
            }
        });
        server
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    /// The same, each as `HEAD /path`.
    pub fn take_log(&self) -> Vec<String> {
        self.take_requests()
            .iter()
            .map(|asked| format!("{} {}", asked.method, asked.path))
            .collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_stopped.store(true, SeqCst);
        // Wakes the thread that waits for connections.
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(
    stream: Box<dyn Stream>,
    connection: usize,
    respond: &dyn Fn(Request) -> Reply,
) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if reader.read_line(&mut head)? == 0 {
                return Ok(());
            }
        }
        let mut words = head.splitn(3, ' ').map(str::to_owned);
        let [method, path, rest] = [(); 3].map(|()| words.next().unwrap_or_default());
        let headers = rest.to_lowercase();
        let (is_head, is_last) = (method == "HEAD", headers.contains("connection: close"));
        let stream = reader.get_mut();
        match respond(Request { method, path, headers, connection }) {
            Reply::Bytes(bytes) => {
                let head_end = bytes.windows(4).position(|four| four == b"\r\n\r\n");
                let end = head_end.filter(|_| is_head).map_or(bytes.len(), |at| at + 4);
                stream.write_all(&bytes[..end])?;
                stream.flush()?;
            }
            Reply::Stall => return io::copy(stream, &mut io::sink()).map(drop),
            Reply::Endless(start) => {
                write!(stream, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{start}")?;
                return io::copy(&mut io::repeat(b'x'), stream).map(drop);
            }
            Reply::HangUp => return Ok(()),
        }
        if is_last {
            return Ok(());
        }
    }
}
