"""What each command does, and what sets off a transition. The data says when."""
