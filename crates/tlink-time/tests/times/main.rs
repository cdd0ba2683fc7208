//! Finding and resolving time expressions.

mod corpus;
mod documents;
mod expressions;
mod random;
