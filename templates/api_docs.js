{% include "drf_spectacular/swagger_ui.js" %}

// The token lasts as long as the tab. Swagger UI's own `persistAuthorization` would leave it in the browser for good.
ui.authActions.restoreAuthorization({ authorized: JSON.parse(sessionStorage.getItem("authorized") ?? "{}") });
addEventListener("pagehide", () => {
  sessionStorage.setItem("authorized", JSON.stringify(ui.authSelectors.authorized().toJS()));
});
