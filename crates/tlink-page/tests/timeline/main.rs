//! The timeline page: what the file holds, and how it behaves in a browser.

#[cfg(unix)]
mod browser;
#[cfg(unix)]
mod chromium;
mod file;
mod notes;
#[cfg(unix)]
mod review;
