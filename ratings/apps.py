from django.apps import AppConfig


class RatingsConfig(AppConfig):
    name = "ratings"

    def ready(self) -> None:
        from ratings.corrections import kinds
        from ratings.transfer.imports.kinds import Import, UndoImport
        from ratings.transfer.seeds.kinds import Seeding

        kinds.register(kinds.Void, kinds.Restore, kinds.Amend, kinds.LateResult, Import, UndoImport)
        kinds.register(kinds.Adjust, Seeding, kinds.Ban, kinds.LiftBan, kinds.Merge, kinds.Erase)
        kinds.register(kinds.CloseSeason, kinds.CalendarClose, kinds.Finalize, kinds.Rerate, kinds.Recompute)
