#![doc = include_str!("../README.md")]

mod claims;
mod courses;
mod episodes;
mod events;
mod mention;
mod review;
mod rows;

pub use courses::{Course, Sighting, Status};
pub use episodes::{Episodes, History};
pub use events::{EventRow, events};
pub use mention::Mention;
pub use review::Review;
pub use rows::{CourseRow, EpisodeRow};
