//! What a deviation gains: auction.
