//! Games: auction.
