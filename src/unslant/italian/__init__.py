"""What every part of the review knows of Italian."""
