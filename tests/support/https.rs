//! A server on loopback with a self-signed certificate. It answers with the name in the client's certificate.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use super::{Done, Project};

const SERVER: &str = "const read = require('fs').readFileSync;
    const options = {key: read('server.key'), cert: read('server.pem'), requestCert: process.argv[1] == 'true', rejectUnauthorized: false};
    const server = require('https').createServer(options, (asked, answer) => answer.end(asked.socket.getPeerCertificate().subject?.CN ?? 'nobody'));
    server.listen(0, '127.0.0.1', () => console.log(server.address().port));
    process.stdin.resume().on('end', process.exit)";

pub(crate) struct HttpsSite {
    pub url: String,
    /// Holds a `.key` and a `.pem` for `server` and for `client`.
    pub keys: Project,
    server: Child,
}

impl HttpsSite {
    pub(crate) fn start(asks_for_a_certificate: bool) -> Self {
        let keys = Project::empty();
        for name in ["server", "client"] {
            let make = format!(
                "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -keyout {name}.key \
                 -out {name}.pem -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
            );
            Done::of(keys.program("openssl").args(make.split(' ')).spawn().unwrap()).exits(0);
        }
        let arguments = ["-e", SERVER, &asks_for_a_certificate.to_string()];
        let mut server = keys.program("node").args(arguments).stdin(Stdio::piped()).spawn().unwrap();
        let port = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { url: format!("https://127.0.0.1:{port}"), keys, server }
    }
}

impl Drop for HttpsSite {
    fn drop(&mut self) {
        self.server.wait().unwrap();
    }
}
