//! Serving routes until the process is told to stop.

use std::future::IntoFuture;
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use tokio::net::TcpSocket;
use tokio::sync::oneshot;

use crate::{Error, Result};

/// How long open requests may take once the server stops.
const GRACE: Duration = Duration::from_secs(5);
/// The connections that may wait to be accepted.
const BACKLOG: u32 = 4096;

/// Tells `announce` the address once it is listening.
pub fn serve(routes: Router, address: SocketAddr, announce: impl FnOnce(SocketAddr)) -> Result<()> {
    let serve = async {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        let listener = socket.listen(BACKLOG)?;
        let told_to_stop = told_to_stop()?;
        announce(listener.local_addr()?);
        let (stop, stopping) = oneshot::channel::<()>();
        let server = tokio::spawn(
            axum::serve(listener, routes)
                .with_graceful_shutdown(async { drop(stopping.await) })
                .into_future(),
        );
        told_to_stop.await;
        drop(stop);
        tokio::time::timeout(GRACE, server).await.unwrap_or(Ok(Ok(())))?
    };
    let served = tokio::runtime::Runtime::new().and_then(|runtime| runtime.block_on(serve));
    served.map_err(|cause: io::Error| {
        Error::failure(format!("cannot serve on {address}: {cause}"))
            .help("name another address with --listen")
    })
}

/// Ctrl-C, or a service manager's SIGTERM.
#[cfg(unix)]
fn told_to_stop() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut signals = [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?];
    Ok(std::future::poll_fn(move |context| {
        let has_come = signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready());
        if has_come { std::task::Poll::Ready(()) } else { std::task::Poll::Pending }
    }))
}

#[cfg(not(unix))]
fn told_to_stop() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

pub fn script(source: &'static str) -> impl IntoResponse {
    ([(CONTENT_TYPE, "text/javascript; charset=utf-8")], source)
}
