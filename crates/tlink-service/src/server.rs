//! Listening, and stopping.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::runtime::{self, Runtime};
use tokio::sync::{Notify, Semaphore};
use tokio::time::sleep;

use crate::paced::Paced;
use crate::{Backend, Error, Options, routes};

/// The connections beyond the queue's places: idle ones, and those being refused. Any more wait to be accepted.
const SPARE_CONNECTIONS: usize = 512;
/// What a connection may read ahead, which also limits its headers.
const BUFFER_BYTES: usize = 64 << 10;
/// After a stop, requests that were already on their way have this long to arrive.
const GRACE: Duration = Duration::from_millis(200);
/// The wait after the system has refused a connection, as it does when it is out of files.
const PAUSE: Duration = Duration::from_millis(50);

/// A service that has its address. Clients wait until it [runs](Self::run).
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    router: Router,
    options: Options,
    stopper: Stopper,
    runtime: Runtime,
}

/// Stops a [`Server`] from any thread.
#[derive(Clone, Debug)]
pub struct Stopper(Arc<Notify>);

impl Stopper {
    /// The first time, the server takes no more requests and finishes those in hand. The second, it abandons them.
    pub fn stop(&self) {
        self.0.notify_one();
    }
}

impl Server {
    /// Takes the address, and starts the backend's threads.
    pub fn bind(backend: impl Backend, options: &Options) -> Result<Self, Error> {
        options.check()?;
        // One thread is enough for moving bytes, and leaves the cores to the backend.
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let address = options.address;
        let listener =
            runtime.block_on(TcpListener::bind(address)).map_err(|cause| Error::Listen { address, cause })?;
        let (address, router) = (listener.local_addr()?, routes::router(backend, options)?);
        Ok(Self { listener, address, router, options: options.clone(), stopper: Stopper(Arc::default()), runtime })
    }

    /// Where it listens, with the port that the system chose.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// What stops it.
    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    /// From now on, Ctrl-C and SIGTERM [stop](Stopper::stop) the server and no longer end the process.
    pub fn stop_on_signals(&self) -> Result<(), Error> {
        let _context = self.runtime.enter();
        #[cfg(unix)]
        let signals = {
            use tokio::signal::unix::{SignalKind, signal};
            [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]
        };
        #[cfg(windows)]
        let signals = [tokio::signal::windows::ctrl_c()?];
        for mut signal in signals {
            let stopper = self.stopper();
            tokio::spawn(async move {
                while signal.recv().await.is_some() {
                    stopper.stop();
                }
            });
        }
        Ok(())
    }

    /// Answers requests until it is stopped.
    pub fn run(self) -> Result<(), Error> {
        let Self { listener, router, options, stopper: Stopper(stop), runtime, .. } = self;
        runtime.block_on(async {
            let connections = GracefulShutdown::new();
            let stopped = async {
                stop.notified().await;
                sleep(GRACE).await;
            };
            tokio::select! {
                ended = accept(listener, router, &options, &connections) => ended?,
                () = stopped => {}
            }
            tracing::info!("finishing the requests in hand");
            tokio::select! {
                () = connections.shutdown() => Ok(()),
                () = stop.notified() => Err(Error::Abandoned),
            }
        })
    }
}

async fn accept(
    listener: TcpListener,
    router: Router,
    options: &Options,
    connections: &GracefulShutdown,
) -> io::Result<()> {
    let places = Arc::new(Semaphore::new(usize::from(options.queue) + SPARE_CONNECTIONS));
    let mut http = http1::Builder::new();
    // The time for headers also closes an idle connection.
    http.timer(TokioTimer::new()).header_read_timeout(options.patience).max_buf_size(BUFFER_BYTES);
    loop {
        let place = places.clone().acquire_owned().await.map_err(io::Error::other)?;
        let Ok((stream, _)) = listener.accept().await else {
            sleep(PAUSE).await;
            continue;
        };
        // It only saves time.
        stream.set_nodelay(true).ok();
        let stream = TokioIo::new(Paced::new(stream, options.patience));
        let connection = connections.watch(http.serve_connection(stream, TowerToHyperService::new(router.clone())));
        tokio::spawn(async move {
            // A client that leaves or is too slow is no fault of the service.
            connection.await.ok();
            drop(place);
        });
    }
}
