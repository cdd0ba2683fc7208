#![doc = include_str!("../README.md")]

mod backend;
mod guard;
mod notes;
mod options;
mod paced;
mod pages;
mod queue;
mod refusal;
mod routes;
mod server;
mod workers;

pub use backend::{Backend, BadNote, Form, Note};
pub use options::{Error, Options};
pub use server::{Server, Stopper};
