"""Deletes reviews."""

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from arena.store.jobs import Job
from arena.store.reviews import StoredReview


def drop_reviews(session: Session, chosen: ColumnElement[bool]) -> None:
    """With their jobs, so that the outcome of one that is running is dropped too."""
    session.execute(delete(Job).where(Job.id.in_(select(StoredReview.job_id).where(chosen))))
    session.execute(delete(StoredReview).where(chosen))
