"""What an operator needs: retention, checks, backups, metrics and the audit trail."""
