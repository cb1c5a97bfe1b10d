var e={5248(e,t,n){n.d(t,{FH:()=>o,fk:()=>r,zR:()=>a});class r extends Error{}let i=3e4;function s(e){return(t,n)=>async function(e,t,n){let s=new URLSearchParams(Object.entries(t).map(([e,t])=>[e,String(t)])),o=AbortSignal.timeout(i),a=await fetch(`${e}?${s.toString()}`,{signal:n?AbortSignal.any([n,o]):o}).catch(e=>{throw Error(`TensorBoard does not answer.`,{cause:e})});if(a.ok)return await a.json();let l=await a.json().catch(()=>null);throw l?.error&&a.status<500?new r(l.error):Error(l?.error??`TensorBoard answered with HTTP status ${a.status}.`)}(e,t,n)}let o={overview:s(`overview`),diagnosis:s(`diagnosis`),timeline:s(`timeline`),events:s(`events`),event:s(`event`),alert:s(`alert`),sourceFile:s(`source_files/file`)};function a(e){return e instanceof Error?e:Error(String(e))}},9831(e,t,n){n.d(t,{VH:()=>a,pZ:()=>l,yI:()=>o});var r=/*#__PURE__*/n(8881);let i=150,s;function o(){return r.PO(parent.location.hash)}function a(e){clearTimeout(s),s=setTimeout(()=>{s=void 0;let t=new URL(parent.location.href);t.hash=r.kN(t.hash,e),parent.location.replace(t)},i)}function l(e){parent.addEventListener(`hashchange`,()=>{if(s===void 0)e(o())})}},9995(e,t,n){n.d(t,{P:()=>r});function r(e){let t=parent.document.body,n=()=>e(t.classList.contains(`dark-mode`));new MutationObserver(n).observe(t,{attributeFilter:[`class`]}),n()}},9101(e,t,n){n.d(t,{w:()=>r});function r(){let e=new URL("../../../",document.baseURI).href,t=new CSSStyleSheet;for(let{sheet:n}of parent.document.querySelectorAll(`style`))for(let{cssText:r}of n?.cssRules??[])if(r.startsWith(`@font-face`))t.insertRule(r.replaceAll(`url("/`,`url("${e}`));document.adoptedStyleSheets.push(t)}},7730(e,t,n){n.d(t,{X:()=>r});function r(e){let{port1:t,port2:n}=new MessageChannel;t.onmessage=({data:n})=>{let{type:r,id,isReply:i}=JSON.parse(n);if(!i){t.postMessage(JSON.stringify({type:r,id,payload:null,error:null,isReply:!0}));if(r===`experimental.DataReloaded`)e()}},parent.postMessage(`experimental.bootstrap`,location.origin,[n])}},1167(e,t,n){n.d(t,{K:()=>s,z:()=>i});let r=window.frameElement;function i(){return!document.hidden&&r?.style.visibility!==`hidden`}function s(e){document.addEventListener(`visibilitychange`,e);if(r)new MutationObserver(e).observe(r,{attributeFilter:[`style`]})}},1440(e,t,n){n.d(t,{X:()=>h});var r=/*#__PURE__*/n(9831),i=/*#__PURE__*/n(9995),s=/*#__PURE__*/n(9101),o=/*#__PURE__*/n(7730),a=n(1167),l=n(4237),d=n(6658),c=n(5747),u=n(3358);function h(){let e=new c.i(r.yI(),r.VH),t=new d.v(e,a.z);s.w(),i.P(t=>{u.A(t),e.redraw()}),r.pZ(t=>e.goTo(t)),o.X(()=>t.pollNow({refresh:!0})),a.K(()=>t.pollNow()),document.documentElement.lang=`en`,document.title=`NaN Debugger`;let n=new l.X;n.store=e,document.body.append(n),t.pollNow()}},783(e,t,n){n.d(t,{q:()=>r});function r(e,t,n){return Math.max(t,Math.min(n,e))}},3561(e,t,n){n.d(t,{Aj:()=>x,B4:()=>l,Cj:()=>$,Lw:()=>y,Nx:()=>d,P$:()=>h,Vu:()=>f,Yg:()=>a,aw:()=>w,di:()=>b,fU:()=>p,iw:()=>o,j$:()=>v,pq:()=>c,rN:()=>m,wv:()=>u});let r=new Intl.NumberFormat(`en-US`),i=new Intl.NumberFormat(`en-US`,{notation:`compact`}),s=new Intl.DateTimeFormat(void 0,{dateStyle:`medium`,timeStyle:`medium`}),o={execution:`execution`,trace:`graph trace`},a={execution:`Executions`,trace:`Graph traces`};function l(e){return r.format(e)}function d(e){return e<1e4?r.format(e):i.format(e)}function c(e,t){return`${l(e)} ${t}${e===1?``:`s`}`}function u(e){return e.state===`reading`?` so far`:``}function h(e){return e?.windowed?` in the kept steps`:``}function f(e){return`${Math.min(99,Math.floor(e.progress*100))}%`}function p(e){let t=new Date(e*1e3);return Number.isNaN(t.getTime())?`unknown time`:s.format(t)}function g(e){return e.split(/[/\\]/).at(-1)??e}function v({file:e,line:t}){if(e!==null)return t===null?g(e):`${g(e)}:${t}`}function m({step:e,last_step:t}){if(e!==null)return t===null||t===e?`step ${l(e)}`:`steps ${l(e)}–${l(t)}`}function w({op_type:e}){return e??`Unknown op`}function b({op_type:e,op_name:t}){return t?.toLowerCase()===e?.toLowerCase()?``:t??``}function x(e){return e.op_type===null&&e.phase===`input`?`Input`:w(e)}function y(e){return e.is_call?`function call`:e.kind===`execution`?`eager op`:b(e)}function $(e,t){return t===`trace`?e.traces:e.executions}},5952(e,t,n){n.d(t,{AR:()=>o,Hw:()=>d,Kx:()=>a,MF:()=>c,cC:()=>i,e2:()=>s,rm:()=>l,xr:()=>u});var r=n(3561);let i={nan:`NaN`,neg_inf:`-Inf`,negative:`negative`,zero:`zero`,positive:`positive`,pos_inf:`+Inf`,bad:`NaN or Inf`,finite:`finite`};function s({kind:e}){return e===`nan`||e===`neg_inf`||e===`pos_inf`||e===`bad`}function o(e){if(e.finite===null)return[];let t=t=>({kind:t,count:e.holds.includes(t)?null:e[t]??0}),n=[t(`nan`),t(`neg_inf`),...function({finite:e,size:t,nan:n,neg_inf:r,pos_inf:i,negative:s,zero:o,positive:a,min:l,max:d}){return s!==null&&o!==null&&a!==null?[{kind:`negative`,count:s},{kind:`zero`,count:o},{kind:`positive`,count:a}]:t!==null&&n!==null&&r!==null&&i!==null?[{kind:`finite`,count:t-n-r-i}]:e||l!==null||d!==null?[{kind:`finite`,count:null}]:[]}(e),t(`pos_inf`)].filter(({count:e})=>e===null||e>0);return e.finite||n.some(s)?n:[{kind:`bad`,count:null},...n]}function a(e){return!e.some(t=>t.count===null&&(s(t)||e.length>1))}function l({kind:e,count:t},n=r.B4){return t===null?i[e]:`${i[e]} ×${n(t)}`}function d(e){return e?.size===0?`empty`:`no values`}function c({dtype:e,shape:t,rank:n,size:i}){let s=i===null?null:r.pq(i,`element`);return n===0?h(` `,e,`scalar`):t?h(` `,e,`[${t.map(e=>e??`?`).join(`, `)}]`):h(`, `,e,n===null?null:`rank ${n}`,s)}function u({dtype:e,shape:t,rank:n,size:i}){let s=e?.replace(/^(b?f|u|i|c)(?:loat|int|nt|omplex)(?=\d)/,`$1`)??null;return n===0?h(` `,s,`scalar`):t?h(` `,s,`[${t.map(e=>e??`?`).join(`,`)}]`):n!==null?h(` `,s,`${n}-D`):h(` `,s,i===null?null:`size ${r.Nx(i)}`)}function h(e,...t){return t.filter(Boolean).join(e)}},6889(e,t,n){n.d(t,{n:()=>o});let r=String.raw`\((?:[^()]|\([^()]*\))*\)`,i=String.raw`(?:tf|np|keras|tfdbg)(?:\.\w+)+`,s=new RegExp(String.raw`(?<![\w./-])(${String.raw`\w+(?:\.\w+)*${r}`}|${i}|${String.raw`\w+=(?:"[^"]*"|-?\w+(?:[.-]\d+)*)`})`);function o(e){return e.split(s)}},5461(e,t,n){n.d(t,{Fl:()=>d,XW:()=>l,_c:()=>a,nx:()=>o});let r={float16:65504,bfloat16:33895e34,float32:34028e34,float64:17976e304,complex64:34028e34,complex128:17976e304},i=1e-8,s=1/4;function o({min:e,max:t,dtype:n,size:o,finite:a}){let l=(r[n??``]??1/0)*(n===`float16`?s:i),d=(e,t)=>t===null?[]:[{name:e,value:t,nearsLimit:Math.abs(t)>=l}];return e===t&&a!==!1?d(o===1?`value`:`all`,e):[...d(`min`,e),...d(`max`,t)]}function a({name:e,value:t}){return`${e} ${d(t)}`}function l({dtype:e}){return`near the limit of ${e??``}, ${d(r[e??``]??1/0)}`}function d(e,t=4){let n=Math.abs(e);if(n!==0&&(n<.001||n>=1e5))return e.toExponential(t-1).replace(/\.?0*e\+?/,`e`);let r=n>=10**t?Math.round(e):Number(e.toPrecision(t));return`${Math.abs(r)===1&&n!==1?`~`:``}${String(r)}`}},4901(e,t,n){n.d(t,{r:()=>r});function r(e,t){let n=t!==``&&!/,|^[^/:]{2,}:(?!\/\/)/.test(t);return e===`command`?`tfdbg run --logdir ${n?function(e){return/^[\w./:=+@-]+$/.test(e)?e:/^[A-Z]:\\[^"$`%]*$/i.test(e)?`"${e}"`:`'${e.replaceAll(`'`,String.raw`'\''`)}'`}(t):`DIR`} train.py`:`import tensorboard_plugin_tfdbg as tfdbg\ntfdbg.record(${n?JSON.stringify(t):`logdir`})`}},3100(e,t,n){n.d(t,{M:()=>r});class r{constructor(e){this.host=e,this.width=0,this.height=0,this.observer=new ResizeObserver(()=>{this.width=e.clientWidth,this.height=e.clientHeight,e.requestUpdate()}),e.addController(this)}hostConnected(){this.observer.observe(this.host)}hostDisconnected(){this.observer.disconnect()}}},4237(e,t,n){n.d(t,{X:()=>l});var r=/*#__PURE__*/n(5185),i=n(6161),s=n(5707),o=n(5550);n(1312);var a=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let l=class extends i.WF{render(){return(0,i.qy)`<tfdbg-page-layout></tfdbg-page-layout>`}static{this.styles=i.AH`
    :host {
      display: block;
      height: 100vh;
    }
  `}};a([(0,r.G)({context:o.H})],l.prototype,`store`,void 0),l=a([s.EM(`tfdbg-debugger-page`)],l)},9969(e,t,n){var r=n(6161),i=n(5707),s=/*#__PURE__*/n(1681),o=n(9153),a=n(5248),l=/*#__PURE__*/n(783),d=n(3561),c=/*#__PURE__*/n(3100),u=n(216),h=n(5550),f=n(6826);n(2608);var p=n(591),g=/*#__PURE__*/n(6536),v=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let m={trace:`No graph traces. They come from ops inside a tf.function or a TF1 graph, and none was recorded.`,execution:`No executions. They are eager ops and tf.function calls, which a TF1 program does not have.`},w=class extends h.Y{constructor(){super(...arguments),this.kind=`trace`,this.offset=0,this.size=new c.M(this),this.page=new u.F(a.FH.events,()=>this.requestUpdate()),this.window=new g.e(0,0),this.agreedScrollTop=0}willUpdate(){let{run:e,freshness:t}=this.store;this.window=new g.e(e?d.Cj(e,this.kind):0,this.size.height);if(!e||!this.size.height||!this.window.rowCount)return;let n=this.store.selectedIndex(this.kind);if(n!==void 0&&n!==this.cursor)this.cursor=n,this.offset=this.window.offsetShowing(n,this.offset);this.offset=this.window.clampOffset(this.offset),this.page.want({run:e.name,kind:this.kind,...this.window.rowsToFetch(this.offset)},t)}render(){let{rowCount:e,trackPx:t,heightPx:n}=this.window;if(!e)return(0,r.qy)`<p class="message muted">
        ${this.store.run?.state===`reading`?`None so far.`:m[this.kind]}
      </p>`;let{begin:i,end:a}=this.window.visibleRows(this.offset),l=this.cursor!==void 0&&this.cursor>=i&&this.cursor<a;return(0,r.qy)`
      <div
        class="scroller"
        role="listbox"
        tabindex="0"
        aria-label=${d.Yg[this.kind]}
        aria-activedescendant=${l?`row-${this.cursor??``}`:r.s6}
        style="--index-width: ${d.B4(e).length}ch"
        @scroll=${this.onScroll}
        @wheel=${this.onWheel}
        @keydown=${this.onKeyDown}
      >
        <div style="height: ${t}px">
          <div class="sight" style="height: ${Math.min(t,n)}px">
            <div style="translate: 0 ${i*28-this.offset}px">
              ${(0,o.u)((0,s.y)(i,a),e=>e,e=>this.renderRow(e))}
            </div>
          </div>
        </div>
      </div>
    `}renderRow(e){let t=this.page.latest,n=t?.rows[e-t.begin],i=n!==void 0&&n.ref===this.store.selectedRef,s=!i&&e===this.store.selectedIndex(this.kind);return(0,r.qy)`
      <div
        id="row-${e}"
        class="row ${s?`related`:``}"
        role="option"
        aria-selected=${i}
        aria-posinset=${e+1}
        aria-setsize=${this.window.rowCount}
        @click=${()=>this.selectRow(e)}
      >
        <span class="index muted">${d.B4(e)}</span>
        ${n?function(e){let t=e.outputs.find(({health:e})=>e?.finite===!1)??e.outputs[0];return(0,r.qy)`
    <strong class="clip">${d.aw(e)}</strong>
    ${p.R(d.Lw(e),`name muted`)}
    ${e.alert&&t?.health?.finite!==!1?(0,r.qy)`<span class="tag" style="color: var(--bad)">NaN or Inf inside</span>`:r.s6}
    ${e.output_count>1&&e.kind===`execution`?(0,r.qy)`<span class="tag">${d.B4(e.output_count)} outputs</span>`:r.s6}
    ${e.iteration===null?r.s6:(0,r.qy)`<span class="tag" title="Iteration of its loop, from 0">iter ${d.B4(e.iteration)}</span>`}
    <span class="step muted">${e.step===null?r.s6:`step ${d.B4(e.step)}`}</span>
    <tfdbg-health-pill .health=${t?.health??null}></tfdbg-health-pill>
  `}(n):(0,r.qy)`<span class="muted clip">${this.page.error?.message??`…`}</span>`}
      </div>
    `}updated(){let{scroller:e}=this;if(!e||e.scrollTop!==this.agreedScrollTop)return;let t=this.window.scrollTopAt(this.offset);if(Math.abs(e.scrollTop-t)>=1)e.scrollTop=t;this.agreedScrollTop=e.scrollTop}selectRow(e){let t=this.page.latest,n=t?.rows[e-t.begin];this.cursor=e,this.offset=this.window.offsetShowing(e,this.offset),n?this.store.select(n.ref,this.kind):this.store.selectAt(this.kind,e)}onScroll({target:e}){let{scrollTop:t}=e;if(t===this.agreedScrollTop)return;this.agreedScrollTop=t,this.offset=this.window.offsetAt(t)}onWheel(e){if(!this.window.isScaled||e.ctrlKey)return;e.preventDefault(),this.offset+=e.deltaY*(e.deltaMode===WheelEvent.DOM_DELTA_PIXEL?1:28)}onKeyDown(e){let t=Math.max(1,Math.floor(this.window.heightPx/28)-1),n={ArrowUp:-1,ArrowDown:1,PageUp:-t,PageDown:t,Home:-1/0,End:1/0}[e.key];if(n===void 0)return;e.preventDefault();let r=this.cursor??this.window.visibleRows(this.offset).begin-1;this.selectRow(l.q(r+n,0,this.window.rowCount-1))}static{this.styles=[f.ir,f.bH,r.AH`
      :host {
        display: grid;
        grid-template: minmax(0, 1fr) / minmax(0, 1fr);
      }
      .message {
        margin: auto;
        padding: 24px;
        text-align: center;
      }
      .scroller {
        overflow: hidden auto;
        overflow-anchor: none;
      }
      .scroller:focus-visible {
        outline: none;
      }
      .scroller:focus-visible [aria-selected='true'],
      .scroller:focus-visible:not(:has([aria-selected='true'])) {
        outline: 2px solid var(--accent);
        outline-offset: -2px;
      }
      .sight {
        position: sticky;
        top: 0;
        overflow: clip;
      }
      .row {
        height: ${28}px;
        cursor: pointer;
        white-space: nowrap;
      }
      .related {
        box-shadow: inset 3px 0 var(--accent);
      }
      .index {
        flex: none;
        width: var(--index-width);
        font-size: 12px;
        text-align: right;
      }
      .name {
        flex: 1 1 0;
      }
      .step {
        flex: none;
        font-size: 12px;
      }
      .step + tfdbg-health-pill {
        --type-width: 92px;
      }
      @container (width < 500px) {
        .step {
          display: none;
        }
      }
    `]}};v([(0,i.MZ)()],w.prototype,`kind`,void 0),v([(0,i.wk)()],w.prototype,`offset`,void 0),v([(0,i.P)(`.scroller`)],w.prototype,`scroller`,void 0),w=v([i.EM(`tfdbg-event-list`)],w)},893(e,t,n){var r=n(6161),i=n(5707),s=n(4306),o=n(3561),a=n(5550),l=n(6826),d=/*#__PURE__*/n(2528);n(9969),n(725);var c=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let u={path:`Path`,...o.Yg},h=class extends a.Y{render(){let{finding:e,view:t}=this.store,n=e?[`path`,`trace`,`execution`]:[`trace`,`execution`];return(0,r.qy)`
      <header>
        <div role="tablist" aria-label="Events" @keydown=${d.U({activate:!0,horizontal:!0})}>
          ${n.map(e=>(0,r.qy)`<button
                id=${e}
                role="tab"
                aria-selected=${e===t}
                aria-controls="panel"
                tabindex=${e===t?0:-1}
                @click=${()=>this.store.showView(e)}
              >
                ${u[e]}
              </button>`)}
        </div>
        ${t===`path`?r.s6:this.renderGoTo(t)}
      </header>
      <div id="panel" role="tabpanel" aria-labelledby=${t}>
        ${t===`path`?(0,r.qy)`<tfdbg-finding-path></tfdbg-finding-path>`:(0,s.D)(t,(0,r.qy)`<tfdbg-event-list .kind=${t}></tfdbg-event-list>`)}
      </div>
    `}renderGoTo(e){let t=this.store.run?o.Cj(this.store.run,e):0;return t?(0,r.qy)`<input
      inputmode="numeric"
      placeholder="Go to #"
      aria-label="Go to ${o.iw[e]} number"
      @keydown=${n=>{let r=n.target,i=r.value.replace(/\D/g,``);if(n.key!==`Enter`||!i)return;this.store.selectAt(e,Math.min(Number(i),t-1)),r.value=``}}
    />`:r.s6}static{this.styles=[l.ir,l.d2,r.AH`
      header {
        justify-content: space-between;
        padding: 0 6px 0 0;
      }
      [role='tablist'] {
        display: flex;
        align-self: stretch;
      }
      [role='tab'] {
        padding: 0 12px;
        color: var(--muted);
        font-weight: 500;
      }
      [role='tab']:hover {
        color: var(--text);
      }
      [role='tab'][aria-selected='true'] {
        color: var(--text);
        box-shadow: inset 0 -2px var(--accent);
      }
      input {
        width: 84px;
        min-width: 0;
        height: 24px;
        padding: 0 8px;
        border: 1px solid var(--border);
        border-radius: 5px;
        background: none;
        color: inherit;
        font: inherit;
        font-size: 12px;
      }
      input::placeholder {
        color: var(--muted);
      }
      #panel {
        display: grid;
        flex: 1;
        grid-template: minmax(0, 1fr) / minmax(0, 1fr);
        min-height: 0;
      }
    `]}};h=c([i.EM(`tfdbg-event-tabs`)],h)},725(e,t,n){var r=n(6161),i=n(5707),s=n(3561),o=n(5952),a=n(5550),l=n(6826),d=/*#__PURE__*/n(2528);n(2608);var c=n(591),u=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let h=class extends a.Y{render(){let{finding:e}=this.store;return e?(0,r.qy)`
      <ol aria-label="Path of the finding" @keydown=${d.U({activate:!0})}>
        ${e.path.map(e=>this.renderStep(e))}
      </ol>
    `:r.s6}renderStep(e){let{ref:t,health:n,remark:i}=e,a=n&&o.AR(n).find(o.e2),l=s.j$(e);return(0,r.qy)`<li>
      <button class="row" aria-current=${t===this.store.selectedRef} @click=${()=>this.store.select(t,`path`)}>
        <span class="dot" style=${a?`background: var(--${a.kind}); border: 0`:r.s6}></span>
        <span class="text">
          <span class="line">
            <strong class="clip">${s.aw(e)}</strong>
            ${i?(0,r.qy)`<span class="tag clip" title=${i}>${i}</span>`:r.s6}
          </span>
          <span class="line where muted">
            ${l?c.R(l,`location mono`):r.s6} ${c.R(s.di(e),`name`)}
          </span>
        </span>
        <tfdbg-health-pill .health=${n}></tfdbg-health-pill>
      </button>
    </li>`}updated(){if(this.revealedRef===this.store.selectedRef)return;this.revealedRef=this.store.selectedRef;let e=this.renderRoot.querySelector(`[aria-current=true]`);if(e)this.scrollTop=Math.min(e.offsetTop,Math.max(this.scrollTop,e.offsetTop+e.offsetHeight-this.clientHeight))}static{this.styles=[l.ir,l.bH,r.AH`
      :host {
        position: relative;
        overflow: auto;
        scrollbar-width: thin;
        scrollbar-color: var(--finite) transparent;
      }
      .row {
        position: relative;
        gap: 10px;
        height: 42px;
      }
      /* A rail joins the dots, to show that the value flows down the list. */
      .row::before {
        content: '';
        position: absolute;
        inset: 0 auto 0 18px;
        width: 2px;
        background: var(--border);
      }
      li:first-child > .row::before {
        top: 50%;
      }
      li:last-child > .row::before {
        bottom: 50%;
      }
      .dot {
        z-index: 1;
        flex: none;
        width: 10px;
        height: 10px;
        margin-left: 2px;
        border: 2px solid var(--positive);
        border-radius: 50%;
        background: var(--surface);
      }
      .text {
        flex: 1;
        min-width: 0;
        line-height: 17px;
      }
      .line {
        display: flex;
        align-items: baseline;
        gap: 8px;
      }
      .tag {
        flex: 0 100 auto;
        line-height: 15px;
      }
      .where {
        font-size: 12px;
      }
      .name {
        flex: 1 1 0;
      }
    `]}};h=u([i.EM(`tfdbg-finding-path`)],h)},6536(e,t,n){n.d(t,{e:()=>i});var r=/*#__PURE__*/n(783);class i{constructor(e,t){this.rowCount=e,this.heightPx=t,this.trackPx=Math.min(e*28,4e6),this.isScaled=this.trackPx<e*28,this.maxOffset=Math.max(0,e*28-t)}clampOffset(e){return r.q(e,0,this.maxOffset)}offsetAt(e){let t=this.trackPx-this.heightPx;return e>0&&e>t-1?this.maxOffset:this.clampOffset(Math.round(this.isScaled?e/t*this.maxOffset:e))}scrollTopAt(e){return this.isScaled?e/this.maxOffset*(this.trackPx-this.heightPx):e}visibleRows(e){return{begin:Math.floor(e/28),end:Math.min(this.rowCount,Math.ceil((e+this.heightPx)/28))}}rowsToFetch(e){let{begin:t,end:n}=this.visibleRows(e);return{begin:Math.max(0,Math.floor(t/32)-1)*32,end:(Math.ceil(n/32)+1)*32}}offsetShowing(e,t){let n=e*28,i=r.q(t,n+28-this.heightPx,n);return Math.abs(i-t)<=56?this.clampOffset(i):this.clampOffset((e-Math.floor(this.heightPx/28/2))*28)}}},8969(e,t,n){n.d(t,{l:()=>v});var r=/*#__PURE__*/n(9165),i=n(6161),s=n(5707),o=n(3561),a=/*#__PURE__*/n(5461),l=n(5550),d=n(6826),c=/*#__PURE__*/n(2528),u=n(4329),h=n(591),f=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let p=12;function g({diagnosis:e,finding:t,overview:n}){return[...e?.verdict===`unknown`&&!t?[]:e?.notes??[],...n?.notes??[]]}function v(e){return Boolean(e.diagnosis?.findings.length)||g(e).length>0}let m=class extends l.Y{render(){let{diagnosis:e,diagnosedRun:t,finding:n}=this.store,s=e?.findings.filter(e=>e.harmful)??[],l=e?.findings.filter(e=>!e.harmful)??[],d=g(this.store),f=e?.verdict===`harmless`&&t?.state===`ready`;return(0,i.qy)`
      <header>
        <h2>Findings</h2>
        ${t&&(s.length||e?.verdict!==`unknown`)?(0,i.qy)`<span class="muted">${o.B4(s.length)} harmful${o.wv(t)}</span>`:i.s6}
      </header>
      <div class="body" @keydown=${c.U({activate:!0})}>
        <ul aria-label="Harmful findings">
          ${s.map(e=>this.renderFinding(e))}
        </ul>
        ${l.length?(0,i.qy)`<details ?open=${f||n?.harmful===!1}>
                <summary class="row">${u.K(r.mI8)} ${o.pq(l.length,`harmless finding`)}</summary>
                <ul aria-label="Harmless findings">
                  ${l.map(e=>this.renderFinding(e))}
                </ul>
              </details>`:i.s6}
        ${n?.growth?function(e){let{tensor:t,step:n,file:r,magnitude_before:s,magnitude_after:l}=e,d=o.j$(e);return(0,i.qy)`<section aria-labelledby="growth">
    <h3 id="growth" class="muted">Where the growth began</h3>
    <dl>
      <dt>In</dt>
      <dd>${t}</dd>
      ${d&&!t.endsWith(d)?(0,i.qy)`<dt>Line</dt>
              <dd class="mono" title=${r??``}>${d}</dd>`:i.s6}
      ${n===null?i.s6:(0,i.qy)`<dt>Step</dt>
              <dd>${o.B4(n)}</dd>`}
      <dt>Size</dt>
      <dd title="Its largest absolute value in that step, and in the last step before the overflow">
        ${a.Fl(s,3)} → ${a.Fl(l,3)}
      </dd>
    </dl>
  </section>`}(n.growth):i.s6} ${function(e){return e.length?(0,i.qy)`<section aria-labelledby="files">
    <h3 id="files" class="muted">Saved by the guard, in the run’s folder</h3>
    ${e.map(e=>(0,i.qy)`<p class="mono">${e}</p>`)}
  </section>`:i.s6}(this.store.diagnosis?.files??[])}
        ${d.length?(0,i.qy)`<section aria-labelledby="notes">
                <h3 id="notes" class="muted">Notes</h3>
                ${d.map(e=>(0,i.qy)`<p>${h.C(e)}</p>`)}
              </section>`:i.s6}
        ${n?.variables.length?function(e){let t=e.variables,n=e=>(0,i.qy)`<ul class="variables">
      ${e.map(e=>(0,i.qy)`<li>${h.R(e,`mono`)}</li>`)}
    </ul>`,s=t.slice(p);return(0,i.qy)`<section aria-label="Spoiled variables">
    <h3 class="muted">${o.Aj(e)} spoiled ${o.pq(t.length,`variable`)}</h3>
    ${n(t.slice(0,p))}
    ${s.length?(0,i.qy)`<details>
            <summary class="row">${u.K(r.mI8)} ${o.B4(s.length)} more</summary>
            ${n(s)}
          </details>`:i.s6}
  </section>`}(n):i.s6}
      </div>
    `}renderFinding(e){let t=o.j$(e),n=o.rN(e);return(0,i.qy)`<li>
      <button
        class="row finding"
        aria-current=${e===this.store.finding}
        @click=${()=>this.store.selectFinding(e)}
      >
        <span class="line">
          <strong class="clip">${o.Aj(e)}</strong>
          ${e.certain?i.s6:(0,i.qy)`<span class="tag">not certain</span>`}
          <span class="count muted" title="It happened ${o.pq(e.count,`time`)}${o.P$(this.store.run)}"
            >×${o.B4(e.count)}</span
          >
        </span>
        <span class="cause">${e.cause.replaceAll(`_`,` `)}</span>
        <span class="line wraps muted">
          ${t?h.R(t,`mono`):i.s6} ${n?(0,i.qy)`<span>${n}</span>`:i.s6}
        </span>
        ${e.harmful?i.s6:(0,i.qy)`<span class="reason muted">${h.C(e.consequence)}</span>`}
      </button>
    </li>`}static{this.styles=[d.ir,d.d2,d.bH,i.AH`
      .finding {
        flex-direction: column;
        align-items: stretch;
        gap: 1px;
        padding: 8px 12px;
      }
      li {
        border-bottom: 1px solid var(--border);
      }
      .line {
        display: flex;
        align-items: baseline;
        gap: 0 8px;
      }
      .wraps {
        flex-wrap: wrap;
        justify-content: space-between;
        font-size: 12px;
      }
      .count {
        margin-left: auto;
      }
      .cause::first-letter {
        text-transform: uppercase;
      }
      .reason {
        margin-top: 3px;
        font-size: 12px;
        overflow-wrap: anywhere;
      }
      summary.row {
        min-height: 34px;
      }
      section summary.row {
        min-height: 28px;
        padding: 0;
      }
      h3 {
        font-weight: 500;
      }
      dl {
        display: grid;
        grid-template-columns: auto minmax(0, 1fr);
        gap: 2px 10px;
        margin: 0;
      }
      dt {
        color: var(--muted);
      }
      dd {
        margin: 0;
      }
      .variables {
        display: flex;
        flex-wrap: wrap;
        gap: 4px;
      }
      .variables li {
        display: flex;
        max-width: 100%;
        padding: 1px 6px;
        border: 0;
        border-radius: 4px;
        background: var(--inset);
      }
      section {
        display: grid;
        grid-template-columns: minmax(0, 1fr);
        gap: 6px;
        padding: 12px;
        font-size: 12px;
        overflow-wrap: anywhere;
      }
    `]}};m=f([s.EM(`tfdbg-findings-list`)],m)},391(e,t,n){var r=n(6161),i=n(5707),s=n(4306),o=n(3561),a=n(5550),l=n(6826),d=/*#__PURE__*/n(2528);n(2608);var c=n(591),u=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let h=class extends a.Y{render(){let{detail:e,detailError:t}=this.store;if(!e)return(0,r.qy)`
        <header><h2>Selected op</h2></header>
        <p class="message">${t?.message??`Select an event to see its inputs and consumers.`}</p>
      `;let{event:n}=e;return(0,r.qy)`
      <header tabindex="-1">
        <h2 class="clip">${o.aw(n)}</h2>
        ${c.R(o.Lw(n),`name muted`)} ${this.renderContext(e)}
      </header>
      ${(0,s.D)(n.ref,(0,r.qy)`<div class="body" @keydown=${d.U()}>
          ${this.renderOutputs(n)}
          ${e.forward?this.renderLinks(`Gradient of`,[e.forward],1):r.s6}
          ${this.renderLinks(`Inputs`,e.inputs,e.input_count)}
          ${this.renderLinks(`Consumers`,e.consumers,e.consumer_count)}
        </div>`)}
    `}renderContext({event:e,device:t}){return(0,r.qy)`
      ${e.graph_name?(0,r.qy)`<span class="tag optional" title="Graph ${e.graph_name}">${c.R(e.graph_name)}</span>`:r.s6}
      ${t?(0,r.qy)`<span class="tag optional" title=${t}>${t.split(`device:`).at(-1)}</span>`:r.s6}
      ${e.step===null?r.s6:(0,r.qy)`<span class="tag">step ${o.B4(e.step)}</span>`}
      ${e.iteration===null?r.s6:(0,r.qy)`<span class="tag" title="Of its loop, from 0">iteration ${o.B4(e.iteration)}</span>`}
    `}renderOutputs({kind:e,outputs:t,output_count:n}){return(0,r.qy)`<section aria-label="Outputs">
      <h3 class="label">${n>1?`Outputs`:`Output`}</h3>
      <ul>
        ${t.map(({slot:e,health:t})=>(0,r.qy)`<li class="row output">
              ${n>1?(0,r.qy)`<span class="mono muted" title="Output slot">:${e??`?`}</span>`:r.s6}
              <tfdbg-health-pill detailed .health=${t}></tfdbg-health-pill>
            </li>`)}
        ${f(t.length,n,e===`op`||n?`not recorded`:`none`)}
      </ul>
    </section>`}renderLinks(e,t,n){return(0,r.qy)`<section aria-label=${e}>
      <h3 class="label">${e}</h3>
      <ul>
        ${t.map(e=>(0,r.qy)`<li>${this.renderLink(e)}</li>`)}
        ${f(t.length,n,`none recorded`)}
      </ul>
    </section>`}renderLink(e){let{ref:t,op_type:n,op_name:i,health:s,remark:a}=e,l=(0,r.qy)`
      ${n?(0,r.qy)`<strong class="clip">${n}</strong>`:r.s6}
      ${n||i?c.R(o.di(e),`name muted`):r.s6}
      ${s||!a?(0,r.qy)`<tfdbg-health-pill .health=${s}></tfdbg-health-pill>`:(0,r.qy)`<span class="remark muted">${a}</span>`}
    `;return t===null?(0,r.qy)`<div class="row">${l}</div>`:(0,r.qy)`<button class="row" title=${a??r.s6} @click=${()=>this.follow(t)}>${l}</button>`}follow(e){this.renderRoot.querySelector(`header`)?.focus(),this.store.reveal(e)}static{this.styles=[l.ir,l.d2,l.bH,r.AH`
      header:focus-visible {
        outline: none;
      }
      h2,
      strong {
        flex: 0 1 auto;
      }
      .name {
        flex: 1 1 0;
      }
      .tag {
        display: flex;
        max-width: 140px;
      }
      section {
        display: grid;
        grid-template-columns: 96px minmax(0, 1fr);
        padding: 2px 0;
      }
      section + section {
        border-top: 1px solid var(--border);
      }
      h3.label {
        padding-left: 12px;
        line-height: 28px;
        white-space: nowrap;
      }
      .row {
        padding-left: 6px;
        border-radius: 4px 0 0 4px;
      }
      .output {
        align-items: flex-start;
        padding-block: 5px;
      }
      .output tfdbg-health-pill {
        flex: 1;
        min-width: 0;
      }
      button strong {
        text-decoration: underline var(--finite);
        text-underline-offset: 3px;
      }
      button:hover strong {
        color: var(--accent-text);
        text-decoration-color: currentcolor;
      }
      .remark {
        font-size: 12px;
      }
      @container (width < 480px) {
        .optional {
          display: none;
        }
        section {
          grid-template-columns: 78px minmax(0, 1fr);
        }
        h3.label {
          font-size: 12px;
          letter-spacing: 0;
          text-transform: none;
        }
      }
    `]}};h=u([i.EM(`tfdbg-op-detail`)],h);function f(e,t,n){return e?t>e?(0,r.qy)`<li class="row muted">and ${o.B4(t-e)} more</li>`:r.s6:(0,r.qy)`<li class="row muted">${n}</li>`}},1312(e,t,n){var r=/*#__PURE__*/n(9165),i=n(6161),s=n(5707),o=n(4306),a=n(5550),l=n(6826),d=n(4329);n(893);var c=n(8969);n(391),n(2371),n(2343),n(9290),n(91),n(8354),n(7496);var u=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let h=class extends a.Y{render(){let{run:e}=this.store;return e?(0,i.qy)`
      <main>
        ${this.renderNotice()}
        <tfdbg-run-toolbar></tfdbg-run-toolbar>
        ${e.state===`failed`?(0,i.qy)`<tfdbg-page-message></tfdbg-page-message>`:(0,o.D)(e.name,this.renderRun(e))}
      </main>
    `:(0,i.qy)`<main>${this.renderNotice()}<tfdbg-page-message></tfdbg-page-message></main>`}renderNotice(){let{overview:e,run:t,serverError:n,missingRun:s}=this.store;return n&&e?(0,i.qy)`<p class="notice" role="alert">
        ${d.K(r.u4V)}
        <span
          ><strong>${n.message}</strong> What you see may be out of date. Check that it is still running; this
          page reconnects by itself.</span
        >
      </p>`:t&&s!==void 0?(0,i.qy)`<p class="notice" role="status">
        ${d.K(r.nO4)}
        <span>This logdir has no run named “${s}”. Showing “${t.name}” instead.</span>
      </p>`:i.s6}renderRun(e){let t=!!(this.store.diagnosedRun??this.store.diagnosisError)&&e.executions+e.traces>0;return(0,i.qy)`
      <tfdbg-verdict-banner></tfdbg-verdict-banner>
      <div class="workspace">
        ${c.l(this.store)?(0,i.qy)`<tfdbg-findings-list></tfdbg-findings-list>`:i.s6}
        ${t?(0,i.qy)`<div class="panes">
                <tfdbg-timeline-pane></tfdbg-timeline-pane>
                <tfdbg-event-tabs></tfdbg-event-tabs>
                <tfdbg-op-detail></tfdbg-op-detail>
                <tfdbg-source-pane></tfdbg-source-pane>
                <tfdbg-stack-pane></tfdbg-stack-pane>
              </div>`:i.s6}
      </div>
    `}static{this.styles=[l.ir,i.AH`
      main {
        display: flex;
        flex-direction: column;
        gap: 8px;
        min-width: 720px;
        min-height: 100vh;
        padding: 8px 12px 12px;
      }
      .notice {
        display: flex;
        align-items: center;
        gap: 8px;
        padding: 6px 12px;
        border: 1px solid var(--caution);
        border-radius: 8px;
        background: color-mix(in srgb, var(--caution) 10%, var(--surface));
        overflow-wrap: anywhere;
      }
      /* Size containment makes the panes share the window's height, however long their content is. */
      .workspace {
        display: flex;
        flex: 1 0 420px;
        gap: 8px;
        contain: size;
      }
      tfdbg-findings-list {
        flex: 0 0 clamp(190px, 16vw, 340px);
      }
      .panes {
        display: grid;
        flex: 1;
        gap: 8px;
        min-width: 0;
        grid-template:
          'timeline timeline' auto
          'events source' minmax(0, 3fr)
          'detail stack' minmax(0, 2fr)
          / minmax(0, 1fr) minmax(0, 1fr);
      }
      tfdbg-timeline-pane {
        grid-area: timeline;
      }
      tfdbg-event-tabs {
        grid-area: events;
      }
      tfdbg-op-detail {
        grid-area: detail;
      }
      tfdbg-source-pane {
        grid-area: source;
      }
      tfdbg-stack-pane {
        grid-area: stack;
      }
    `]}};h=u([s.EM(`tfdbg-page-layout`)],h)},2371(e,t,n){var r=n(6161),i=n(5707),s=n(5550),o=n(6826);n(1441);var a=n(591),l=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let d=class extends s.Y{render(){return(0,r.qy)`<section role="status">${this.renderMessage()}</section>`}renderMessage(){let{overview:e,run:t,serverError:n}=this.store;return t?(0,r.qy)`
        <h1>This run could not be read</h1>
        <p class="reason mono">${t.error}</p>
        <p>
          Check that its files are complete and that TensorBoard may read them, then press TensorBoard’s reload button.
          Other runs are not affected.
        </p>
      `:!e&&n?(0,r.qy)`
        <h1>${n.message}</h1>
        <p>Check that it is still running, and look for errors in its terminal. This page reconnects by itself.</p>
      `:!e||e.searching?(0,r.qy)`
        <h1>Looking for debug dumps…</h1>
        <p class="muted">A logdir with many folders takes a moment. The first run opens as soon as it is found.</p>
      `:function({logdir:e,notes:t}){return(0,r.qy)`
    <h1>No debug dump yet</h1>
    <p>There are no <code>tfdbg_events</code> files in <code>${e}</code> or the folders below it.</p>
    ${t.map(e=>(0,r.qy)`<p class="reason">${a.C(e)}</p>`)}
    <p>To record some, run your program like this. It needs no edit:</p>
    <tfdbg-recording-snippet .logdir=${e}></tfdbg-recording-snippet>
    <p>Or put this before the training, in a program or a notebook:</p>
    <tfdbg-recording-snippet way="code" .logdir=${e}></tfdbg-recording-snippet>
    <p class="muted">
      The run appears here by itself, as do dumps of TensorFlow’s own recorder. To see an example first, run
      <code>tfdbg demo</code>.
    </p>
  `}(e)}static{this.styles=[o.ir,r.AH`
      :host {
        display: grid;
        flex: 1;
        grid-template-rows: 1fr auto 2fr;
        justify-content: center;
      }
      section {
        display: grid;
        grid-row: 2;
        gap: 14px;
        width: 640px;
        font-size: 14px;
        overflow-wrap: anywhere;
      }
      h1 {
        font-size: 22px;
        font-weight: 500;
      }
      .reason,
      tfdbg-recording-snippet {
        background: var(--surface);
      }
      .reason {
        padding: 10px 14px;
        border: 1px solid var(--border);
        border-radius: 6px;
        white-space: pre-wrap;
      }
    `]}};d=l([i.EM(`tfdbg-page-message`)],d)},9716(e,t,n){var r=/*#__PURE__*/n(9165),i=n(6161),s=n(5707),o=n(9153),a=n(3561),l=n(5550),d=n(6826),c=/*#__PURE__*/n(2528),u=n(4329),h=n(591),f=n(9949),p=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let g=class extends l.Y{constructor(){super(...arguments),this.open=!1}render(){let{overview:e,run:t}=this.store;return!e||!t?i.s6:(0,i.qy)`
      <button class="opener" popovertarget="runs" aria-haspopup="menu">
        <span class="muted">Run</span>
        ${h.R(t.name,`name`)}
        <tfdbg-verdict-badge .status=${f.c2(t)}></tfdbg-verdict-badge>
        ${u.K(r.W5x)}
      </button>
      <div
        id="runs"
        popover
        role="menu"
        aria-label="Runs"
        @beforetoggle=${this.onBeforeToggle}
        @toggle=${this.focusOpenRun}
        @keydown=${c.U()}
      >
        ${this.open?(0,o.u)(e.runs,({name:e})=>e,e=>this.renderRun(e)):i.s6}
      </div>
    `}renderRun(e){let t=e===this.store.run;return(0,i.qy)`
      <button class="row" role="menuitem" aria-current=${t} tabindex=${t?0:-1} @click=${()=>{this.menu.hidePopover(),this.store.selectRun(e.name)}}>
        ${h.R(e.name,`name`)}
        <tfdbg-verdict-badge .status=${f.c2(e)}></tfdbg-verdict-badge>
        <span class="time muted">${a.fU(e.start_time)}</span>
      </button>
    `}onBeforeToggle({newState:e}){this.open=e===`open`;let{left:t,bottom:n}=this.getBoundingClientRect();this.menu.style.inset=`${n+4}px auto auto ${t}px`}focusOpenRun(){this.menu.querySelector(`[aria-current=true]`)?.focus()}static{this.styles=[d.ir,d.bH,i.AH`
      :host {
        flex: none;
        max-width: 40%;
      }
      .opener {
        display: flex;
        align-items: center;
        gap: 10px;
        max-width: 100%;
        height: 32px;
        padding: 0 8px 0 12px;
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
      }
      .opener:hover {
        background: var(--hover);
      }
      .name {
        font-weight: 500;
      }
      #runs {
        min-width: 440px;
        max-width: min(760px, 90vw);
        max-height: 75vh;
        margin: 0;
        padding: 4px 0;
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
        color: inherit;
        box-shadow: var(--shadow);
      }
      .row {
        gap: 16px;
        height: 32px;
      }
      .row .name {
        flex: 1;
      }
      .row tfdbg-verdict-badge {
        width: 90px;
      }
      .time {
        flex: none;
        min-width: 150px;
        font-size: 12px;
        text-align: right;
      }
    `]}};p([(0,s.P)(`#runs`)],g.prototype,`menu`,void 0),p([(0,s.wk)()],g.prototype,`open`,void 0),g=p([s.EM(`tfdbg-run-picker`)],g)},2343(e,t,n){var r=/*#__PURE__*/n(9165),i=n(6161),s=n(5707),o=n(3561),a=n(5550),l=n(6826),d=n(4329);n(9716);var c=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let u=class extends a.Y{render(){let{run:e}=this.store;return(0,i.qy)`
      <tfdbg-run-picker></tfdbg-run-picker>
      ${e&&e.state!==`failed`?[this.renderFacts(e),this.renderAlerts(e)]:i.s6}
    `}renderFacts(e){let t=`${o.pq(e.executions,o.iw.execution)} · ${o.pq(e.traces,o.iw.trace)}`,n=[...e.windowed?[`tfdbg.record: healthy steps in between are checked and left out`]:e.modes,t+o.wv(e)];return(0,i.qy)`
      ${e.growing?(0,i.qy)`<span class="tag" title="This run is still being written">Recording</span>`:i.s6}
      <p class="facts muted clip" title=${e.windowed?`tfdbg.record checks every step. It keeps the first, those around each new NaN or Inf, and the last, so step numbers can jump.`:i.s6}>${n.join(` · `)}</p>
    `}renderAlerts(e){if(!e.alerts)return i.s6;let{detail:t}=this.store,n=t?.alert_position??null,s=n===null?o.pq(e.alerts,`alert`):`Alert ${o.B4(n+1)} of ${o.B4(Math.max(e.alerts,n+1))}`,a=e=>e?()=>this.store.reveal(e):void 0;return(0,i.qy)`
      <nav aria-label="Alerts">
        <span role="status" title="An alert is any execution or trace that holds NaN or Inf"
          >${s+(o.wv(e)||o.P$(e))}</span
        >
        ${d.g(r.LyG,`Previous alert`,a(t?.previous_alert))}
        ${d.g(r.mI8,`Next alert`,a(t?.next_alert))}
      </nav>
    `}static{this.styles=[l.ir,i.AH`
      :host {
        display: flex;
        align-items: center;
        gap: 12px;
      }
      .facts {
        flex: 1;
      }
      nav {
        display: flex;
        align-items: center;
        height: 32px;
        padding: 0 2px 0 12px;
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
        white-space: nowrap;
      }
      nav span {
        margin-right: 8px;
      }
      nav .icon {
        width: 20px;
        height: 20px;
      }
    `]}};u=c([s.EM(`tfdbg-run-toolbar`)],u)},9290(e,t,n){var r=n(6161),i=n(5707),s=n(5248),o=n(3561),a=n(216),l=n(5550),d=n(6826),c=n(591),u=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let h=class extends l.Y{constructor(){super(...arguments),this.editorFailed=!1,this.file=new a.F(s.FH.sourceFile,()=>this.requestUpdate(),e=>e.lines.length>0)}firstUpdated(){Promise.all([n.e(`codemirror`),n.e(`source-editor`)]).then(()=>n(1153)).catch(()=>this.editorFailed=!0)}willUpdate(){let{run:e,frame:t,freshness:n}=this.store,r=t?.file_index??null;this.file.want(e&&r!==null?{run:e.name,index:r}:void 0,n)}render(){let{frame:e}=this.store;return(0,r.qy)`
      <header>
        <h2 class="clip">${(e&&o.j$(e))??`Source`}</h2>
        ${e?.file?c.R(e.file,`path muted`):r.s6}
      </header>
      ${this.renderText()}
    `}renderText(){let{detail:e,frame:t}=this.store,{current:n,error:i}=this.file;return!e?f(`Select an event to see the code that made it.`):!t?f(`This op has no recorded stack, so there is no source to show.`):this.editorFailed?f(`The source viewer could not be loaded. Reload the page to try again.`):n?.lines.length?(0,r.qy)`<tfdbg-source-editor .lines=${n.lines} .line=${t.line}></tfdbg-source-editor>`:n||t.file_index===null||i instanceof s.fk?f(`The text of this file was not recorded.${this.store.run?.windowed?``:` TensorFlow keeps only the files that it can open while the program runs. tfdbg.record also keeps notebook cells.`}`):i?f(i.message):r.s6}static{this.styles=[d.ir,d.d2,r.AH`
      .path {
        flex: 1 1 0;
        font-size: 12px;
        text-align: right;
      }
      tfdbg-source-editor {
        flex: 1;
        min-height: 0;
      }
    `]}};u([(0,i.wk)()],h.prototype,`editorFailed`,void 0),h=u([i.EM(`tfdbg-source-pane`)],h);function f(e){return(0,r.qy)`<p class="message">${e}</p>`}},91(e,t,n){var r=/*#__PURE__*/n(9165),i=n(6161),s=n(5707),o=n(3561),a=n(5550),l=n(6826),d=/*#__PURE__*/n(2528),c=n(4329),u=n(591),h=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let f=class extends a.Y{render(){let{detail:e}=this.store,t=[...e?.stack.entries()??[]],n=t.filter(([,e])=>e.user),s=t.filter(([,e])=>!e.user);return(0,i.qy)`
      <header>
        <h2>Stack</h2>
        <span class="muted">innermost first</span>
      </header>
      ${t.length?(0,i.qy)`<div class="body" @keydown=${d.U({activate:!0})}>
              <ol aria-label="Your frames">
                ${n.map(([e,t])=>this.renderFrame(t,e))}
              </ol>
              ${s.length?(0,i.qy)`<details ?open=${!n.length}>
                      <summary class="row">
                        ${c.K(r.mI8)} ${o.pq(s.length,`library frame`)}
                      </summary>
                      <ol aria-label="Library frames">
                        ${s.map(([e,t])=>this.renderFrame(t,e))}
                      </ol>
                    </details>`:i.s6}
            </div>`:(0,i.qy)`<p class="message">${e?`The recording holds no stack for this op.`:i.s6}</p>`}
    `}updated(){let e=this.store.detail?.event.ref;if(e!==this.shownRef)this.renderRoot.querySelector(`.body`)?.scrollTo(0,0);this.shownRef=e}renderFrame(e,t){return(0,i.qy)`<li>
      <button
        class="row"
        aria-current=${t===this.store.framePosition}
        title=${e.file??i.s6}
        @click=${()=>this.store.selectFrame(t)}
      >
        <strong class="clip">${e.function??`Frame not recorded`}</strong>
        <code class="muted clip">${e.code?.trim()}</code>
        ${u.R(o.j$(e)??``,`mono muted`)}
      </button>
    </li>`}static{this.styles=[l.ir,l.d2,l.bH,i.AH`
      li .row {
        gap: 12px;
      }
      code {
        flex: 1 1 0;
      }
      details strong {
        font-weight: 400;
      }
      @container (width < 480px) {
        code {
          visibility: hidden;
        }
      }
    `]}};f=h([s.EM(`tfdbg-stack-pane`)],f)},9669(e,t,n){n.d(t,{OW:()=>h,W3:()=>c,dn:()=>u});var r=/*#__PURE__*/n(4516),i=n(3561),s=n(5952),o=/*#__PURE__*/n(7414);let a=78,l=52,d=12;function c(e){return Math.max(1,e-l-d)}function u({modes:e,windowed:t}){return e.every(e=>e===`NO_TENSOR`||e===`SHAPE`)?[]:e.includes(`CURT_HEALTH`)&&!t?[`bad`]:[`nan`,`neg_inf`,`pos_inf`]}function h(e,t){let n=new f(e,t);e.font=`11px ${t.theme(`sans`)}`,e.textBaseline=`middle`,n.paintLaneLabels(),n.paintAxis(),e.beginPath(),e.rect(l-4,0,c(t.width)+8,a),e.clip(),n.paintEvents(),n.paintAlerts(),n.paintSelection()}class f{constructor(e,t){this.context=e,this.scene=t,this.eventPx=c(t.width)/o.ee(t.view),this.lanePx=36/t.lanes.length}paintLaneLabels(){let{context:e,scene:t}=this;e.textAlign=`right`,e.fillStyle=t.theme(`muted`),e.fillText(`Events`,45,14),t.lanes.forEach((t,n)=>{e.fillText(t===`bad`?`NaN/Inf`:s.cC[t],45,24+(n+.5)*this.lanePx)})}paintAxis(){let{context:e,scene:t}=this;e.textAlign=`center`,e.fillStyle=t.theme(`muted`);for(let n of(0,r.Zc)(t.view.begin,t.view.end,t.width/110)){let r=Math.round(this.xOf(n+.5));if(!Number.isInteger(n)||r>t.width-d)continue;let s=i.B4(n);e.fillRect(r,60,1,3),e.fillText(s,Math.min(r,t.width-4-e.measureText(s).width/2),70)}}paintEvents(){let{context:e,scene:t}=this,[n,r,i]=[t.theme(`zero`),t.theme(`finite`),t.theme(`text`)];e.textAlign=`left`;for(let s of t.buckets){let[a,l]=this.extentOf(s,1);e.fillStyle=s.calls?r:n,e.fillRect(a,4,l,18);let d=t.names.get(s.begin);if(d===void 0||o.ee(s)>1)continue;e.fillStyle=i,e.fillText(this.shortened(d,l-8),a+5,14)}}paintAlerts(){let{context:e,scene:t}=this;if(!t.lanes.length)e.fillStyle=t.theme(`muted`),e.textAlign=`center`,e.fillText(`No values were recorded, so NaN and Inf cannot be marked.`,t.width/2,42);t.lanes.forEach((n,r)=>{let i=24+r*this.lanePx;e.fillStyle=t.theme(`inset`),e.fillRect(l,i,c(t.width),this.lanePx-2),e.fillStyle=t.theme(n);for(let r of t.buckets){if(!(n===`bad`?r.alerts:r[n]))continue;let[t,s]=this.extentOf(r,3);e.fillRect(t,i+(this.lanePx-2-8)/2,s,8)}})}paintSelection(){let{context:e,scene:t}=this;if(t.selected===void 0)return;let[n,r]=this.extentOf({begin:t.selected,end:t.selected+1},5);e.strokeStyle=t.theme(`accent`),e.lineWidth=2,e.beginPath(),e.roundRect(n-1,2,r+2,57,3),e.stroke()}xOf(e){return l+(e-this.scene.view.begin)*this.eventPx}extentOf({begin:e,end:t},n){let r=Math.round(this.xOf(e)),i=Math.round(this.xOf(t))-r-(this.eventPx>=6?1:0);return i>=n?[r,i]:[r-Math.round((n-i)/2),n]}shortened(e,t){let{width:n}=this.context.measureText(e);return n<=t?e:`${e.slice(0,Math.max(1,Math.floor(e.length*t/n)-2))}…`}}},136(e,t,n){var r=n(6161),i=n(5707),s=n(5248),o=/*#__PURE__*/n(783),a=n(3561),l=/*#__PURE__*/n(3100),d=n(216),c=n(5550),u=n(6826),h=n(9669),f=/*#__PURE__*/n(7414),p=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let g=class extends c.Y{constructor(){super(...arguments),this.kind=`execution`,this.size=new l.M(this),this.timeline=new d.F(s.FH.timeline,()=>this.requestUpdate()),this.namedEvents=new d.F(s.FH.events,()=>this.requestUpdate()),this.buckets=[]}zoomBy(e){let t=((this.selected??NaN)+.5-this.view.begin)/f.ee(this.view);this.show(f.L2(this.view,e,t>=0&&t<=1?t:.5,this.total))}showWholeRun(){this.zoomedView=void 0}get total(){return this.store.run?a.Cj(this.store.run,this.kind):0}get view(){return this.zoomedView??{begin:0,end:this.total}}get eventPx(){return h.W3(this.size.width)/f.ee(this.view)}show(e){this.zoomedView=f.ee(e)<this.total?e:void 0}willUpdate(){let{run:e,freshness:t}=this.store;if(!e||!this.size.width||!this.total)return;let n=this.store.selectedIndex(this.kind);if(n!==void 0&&n!==this.selected)this.show(f.Q1(this.view,n,this.total));if(n!==void 0||this.store.detail?.event.ref===this.store.selectedRef)this.selected=n;let r={run:e.name,kind:this.kind},i=f.I7(this.view,h.W3(this.size.width)/3,this.total);this.timeline.want({...r,...i},t);let s=this.eventPx>=48;this.namedEvents.want(s?{...r,begin:i.begin,end:i.end}:void 0,t),this.buckets=this.timeline.latest?f.HP(this.timeline.latest):[]}render(){return(0,r.qy)`
      <canvas
        role="slider"
        tabindex="0"
        aria-label="Timeline of ${a.iw[this.kind]}s"
        aria-description="Arrow keys move the selection. Plus and minus zoom, and 0 shows the whole run."
        aria-valuemin="0"
        aria-valuemax=${this.total-1}
        aria-valuenow=${this.selected??0}
        aria-busy=${!this.timeline.current}
        @pointerdown=${this.onPointerDown}
        @pointermove=${this.onPointerMove}
        @pointerup=${this.onPointerUp}
        @pointercancel=${()=>this.drag=void 0}
        @pointerleave=${()=>this.hoverX=void 0}
        @wheel=${this.onWheel}
        @keydown=${this.onKeyDown}
      ></canvas>
      ${this.renderTooltip()}
    `}renderTooltip(){let e=this.hoverX,t=e===void 0?void 0:this.bucketUnder(e);if(e===void 0||!t)return r.s6;let{begin:n,end:i,alerts:s}=t,o=i-n>1?[`#${a.B4(n)}–${a.B4(i-1)}`,a.pq(s,`alert`)]:[`#${a.B4(n)}`,this.names().get(n),s?`holds NaN or Inf`:void 0],l=e<this.size.width/2?`left: ${e+14}px`:`right: ${this.size.width-e+10}px`;return(0,r.qy)`<div class="tooltip" style=${l}>${o.filter(Boolean).join(` · `)}</div>`}updated(){let e=this.canvas.getContext(`2d`);if(!e||!this.size.width||!this.total)return;this.canvas.width=Math.round(this.size.width*devicePixelRatio),this.canvas.height=Math.round(78*devicePixelRatio),e.scale(devicePixelRatio,devicePixelRatio);let t=getComputedStyle(this);h.OW(e,{width:this.size.width,view:this.view,buckets:this.buckets,lanes:this.store.run?h.dn(this.store.run):[],names:this.names(),selected:this.selected,theme:e=>t.getPropertyValue(`--${e}`)})}names(){let e=this.namedEvents.latest;return new Map(e?.rows.map((t,n)=>[e.begin+n,a.aw(t)]))}positionAt(e){return this.view.begin+(e-52)/this.eventPx}bucketUnder(e){return e<47?void 0:f.wW(this.buckets,this.positionAt(e),5/this.eventPx)}onPointerDown(e){if(e.button!==0)return;this.canvas.setPointerCapture(e.pointerId),this.drag={startX:e.offsetX,startView:this.view,moved:!1}}onPointerMove({offsetX:e}){let{drag:t}=this;this.hoverX=t?void 0:e;if(!t)return;t.moved||=Math.abs(e-t.startX)>4;if(t.moved)this.show(f.zk(t.startView,(t.startX-e)/this.eventPx,this.total))}onPointerUp({offsetX:e}){let t=this.drag?.moved===!1?this.bucketUnder(e):void 0;this.drag=void 0;if(t)this.store.selectAt(this.kind,t.firstAlert??Math.floor(this.positionAt(e)))}onWheel(e){e.preventDefault();let t=e.deltaMode===WheelEvent.DOM_DELTA_PIXEL?1:16;if(Math.abs(e.deltaX)>Math.abs(e.deltaY)){this.show(f.zk(this.view,e.deltaX*t/this.eventPx,this.total));return}let n=o.q((e.offsetX-52)/h.W3(this.size.width),0,1);this.show(f.L2(this.view,2**(-e.deltaY*t/200),n,this.total))}onKeyDown(e){let t=e=>()=>this.store.selectAt(this.kind,o.q((this.selected??-1)+e,0,this.total-1)),n=Math.ceil(f.ee(this.view)/10),r={ArrowLeft:t(-1),ArrowRight:t(1),PageUp:t(-n),PageDown:t(n),Home:t(-1/0),End:t(1/0),"+":()=>this.zoomBy(2),"=":()=>this.zoomBy(2),"-":()=>this.zoomBy(.5),0:()=>this.showWholeRun()}[e.key];if(!r||e.ctrlKey||e.metaKey||e.altKey)return;e.preventDefault(),r()}static{this.styles=[u.ir,r.AH`
      :host {
        display: block;
        position: relative;
      }
      canvas {
        display: block;
        width: 100%;
        height: ${78}px;
        cursor: pointer;
        touch-action: pan-y;
      }
      .tooltip {
        position: absolute;
        top: 30px;
        padding: 2px 8px;
        border-radius: 4px;
        background: var(--text);
        color: var(--surface);
        font-size: 12px;
        white-space: nowrap;
        pointer-events: none;
      }
    `]}};p([(0,i.MZ)()],g.prototype,`kind`,void 0),p([(0,i.wk)()],g.prototype,`zoomedView`,void 0),p([(0,i.wk)()],g.prototype,`hoverX`,void 0),p([(0,i.P)(`canvas`)],g.prototype,`canvas`,void 0),g=p([i.EM(`tfdbg-timeline-canvas`)],g)},8354(e,t,n){var r=/*#__PURE__*/n(9165),i=n(6161),s=n(5707),o=n(4306),a=n(3561),l=n(5550),d=n(6826),c=n(4329);n(136);var u=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let h=[`execution`,`trace`],f=class extends l.Y{render(){let{run:e}=this.store,t=h.filter(t=>e&&a.Cj(e,t)),n=this.chosenKind??t[0];return n?(0,i.qy)`
      <header>
        <h2>Timeline</h2>
        ${t.map(e=>(0,i.qy)`<button class="kind" aria-pressed=${e===n} @click=${()=>this.chosenKind=e}>${a.Yg[e]}</button>`)}
        <span class="hint muted clip">Click to select, scroll to zoom, drag to pan</span>
        ${c.g(r.XzY,`Zoom out`,()=>this.canvas.zoomBy(.5))}
        ${c.g(r.biz,`Zoom in`,()=>this.canvas.zoomBy(2))}
        ${c.g(r.M1z,`Show the whole run`,()=>this.canvas.showWholeRun())}
      </header>
      ${(0,o.D)(n,(0,i.qy)`<tfdbg-timeline-canvas .kind=${n}></tfdbg-timeline-canvas>`)}
    `:i.s6}static{this.styles=[d.ir,d.d2,i.AH`
      header {
        gap: 2px;
        height: 32px;
        padding-right: 6px;
        border: 0;
      }
      h2 {
        margin-right: 10px;
      }
      .kind {
        padding: 2px 10px;
        border-radius: 11px;
        color: var(--muted);
        font-size: 12px;
      }
      .kind:hover,
      .kind[aria-pressed='true'] {
        color: var(--text);
      }
      .kind[aria-pressed='true'] {
        background: var(--hover);
        font-weight: 500;
      }
      .hint {
        flex: 1;
        margin-right: 8px;
        font-size: 12px;
        text-align: right;
      }
    `]}};u([(0,s.wk)()],f.prototype,`chosenKind`,void 0),u([(0,s.P)(`tfdbg-timeline-canvas`)],f.prototype,`canvas`,void 0),f=u([s.EM(`tfdbg-timeline-pane`)],f)},7414(e,t,n){n.d(t,{HP:()=>h,I7:()=>u,L2:()=>l,Q1:()=>c,ee:()=>o,wW:()=>f,zk:()=>d});var r=/*#__PURE__*/n(783);let i=4,s=64;function o({begin:e,end:t}){return t-e}function a(e,t,n){let i=r.q(e,0,n-t);return{begin:i,end:i+t}}function l(e,t,n,s){let l=r.q(o(e)/t,Math.min(i,s),s);return a(e.begin+n*(o(e)-l),l,s)}function d(e,t,n){return a(e.begin+t,o(e),n)}function c(e,t,n){return t+1>e.begin&&t<e.end?e:a(t+.5-o(e)/2,o(e),n)}function u(e,t,n){let r=2**Math.max(0,Math.ceil(Math.log2(o(e)/t))),i=r*s,a=Math.max(0,Math.floor(e.begin/i)-1)*i,l=Math.min(n,(Math.ceil(e.end/i)+1)*i);return{begin:a,end:l,buckets:Math.ceil((l-a)/r)}}function h(e){return e.alerts.map((t,n)=>({begin:e.edges[n]??0,end:e.edges[n+1]??0,calls:e.calls[n]??0,alerts:t,nan:e.nan[n]??0,neg_inf:e.neg_inf[n]??0,pos_inf:e.pos_inf[n]??0,firstAlert:e.first_alert[n]??null}))}function f(e,t,n){let r=({begin:e,end:n})=>Math.max(0,e-t,t-n),i=e.find(({begin:e,end:n})=>e<=t&&t<n);return i&&(i.alerts||o(i)>2*n)?i:e.filter(e=>e.alerts&&r(e)<=n).sort((e,t)=>r(e)-r(t))[0]??i}},7496(e,t,n){var r=/*#__PURE__*/n(9165),i=n(6161),s=n(5707),o=n(3561),a=n(5550),l=n(6826),d=n(4329);n(1441);var c=n(591),u=n(9949),h=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let f={input:`input data`,forward:`forward pass`,backward:`backward pass`,update:`weight update`};function p(e){return(0,i.qy)`<p class="caution" role="note">
    ${d.K(r.n8c)}<span><strong>Worth watching.</strong> ${c.C(e)}</span>
  </p>`}let g=class extends a.Y{render(){let e=this.store.diagnosedRun??this.store.run;if(!e)return i.s6;let{status:t,headline:n,body:r,aside:s}=this.content(e),{path:o,color:a}=u.Fh[t];return(0,i.qy)`
      <section aria-label="Verdict" style="--status: ${a}">
        ${d.K(o)}
        <div class="story">
          <h1 aria-live="polite">${n}</h1>
          ${r} ${this.store.diagnosis?.warnings.map(p)}
          ${e.state===`reading`?this.renderProgress(t):i.s6}
        </div>
        ${s}
      </section>
    `}renderProgress(e){let{run:t}=this.store;return t?(0,i.qy)`<p class="progress muted">
      <progress aria-label="Reading the run" .value=${t.progress}></progress>
      ${o.Vu(t)} read.
      ${e===`reading`?`The verdict follows when all of it has been checked.`:`The rest of the run may change this verdict.`}
    </p>`:i.s6}content(e){let{diagnosis:t,diagnosisError:n,finding:r}=this.store;return r?this.findingContent(r):t&&e.state===`ready`?this.verdictContent(t,e):n?{status:`failed`,headline:`The diagnosis could not be loaded.`,body:(0,i.qy)`<p>${n.message} Look for errors in TensorBoard’s terminal.</p>`}:{status:`reading`,headline:e.state===`reading`?`Reading the run…`:`Loading the verdict…`,body:i.s6}}findingContent(e){let{harmful:t,certain:n,step:s,explanation:a,consequence:l,suggestion:u,doubt:h}=e,p=o.j$(e),g=s===null?``:`Step ${o.B4(s)}: `;return{status:t?`harmful`:`harmless`,headline:[t?g:`Harmless: `,c.C(a)],body:(0,i.qy)`
        ${e.element?(0,i.qy)`<p>${e.element.description}</p>`:i.s6}
        <p>${c.C(l)}</p>
        <p class="where muted">
          ${p?(0,i.qy)`<button
                  class="location mono"
                  title=${e.file??``}
                  @click=${()=>this.store.selectFinding(e)}
                >
                  ${p}
                </button>`:i.s6}
          <strong>${o.Aj(e)}</strong>
          ${o.di(e)?c.R(o.di(e)):i.s6}
          <span class="tag">${f[e.phase]}</span>
        </p>
        ${n?i.s6:(0,i.qy)`<p class="caution">
                ${d.K(r.ORM)}<span><strong>Not certain.</strong> ${c.C(h??``)}</span>
              </p>`}
      `,aside:u?(0,i.qy)`<div class="fix">
            <h2 class="label">What to change</h2>
            <p>${c.C(u)}</p>
          </div>`:void 0}}verdictContent({verdict:e,findings:t,notes:n},r){let s=r.growing?` so far`:``;if(e===`clean`){let t=(0,i.qy)`<p>Every value that ${r.windowed?`was checked`:`this run recorded`} is finite.</p>`;return{status:e,headline:`No NaN or Inf${s}.`,body:t}}if(e===`harmless`){let n=(0,i.qy)`<p>
        ${o.pq(r.alerts,`alert`)} from ${o.pq(t.length,`origin`)}${o.P$(r)}, and none of those
        values reached a result, an applied gradient or a variable.
      </p>`;return{status:e,headline:`NaN or Inf appeared, but did no harm${s}.`,body:n}}return{status:e,headline:`This recording cannot tell whether ${r.alerts?`its NaN or Inf did harm`:`the run went NaN`}.`,body:n.map(e=>(0,i.qy)`<p class="note">${c.C(e)}</p>`),aside:r.windowed?void 0:(0,i.qy)`<div class="fix">
            <h2 class="label">To get a verdict</h2>
            <p>Run your program again like this. It needs no edit.</p>
            <tfdbg-recording-snippet .logdir=${this.store.overview?.logdir??``}></tfdbg-recording-snippet>
          </div>`}}static{this.styles=[l.ir,i.AH`
      section {
        display: flex;
        align-items: flex-start;
        gap: 12px;
        padding: 12px 12px 12px 16px;
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
        font-size: 14px;
        overflow-wrap: anywhere;
      }
      section > .icon {
        width: 24px;
        height: 24px;
        color: var(--status);
      }
      .story {
        display: grid;
        flex: 7;
        grid-template-columns: minmax(0, 1fr);
        gap: 4px;
        min-width: 0;
      }
      .story > * {
        max-width: 1100px;
      }
      h1 {
        font-size: 17px;
        font-weight: 500;
        line-height: 24px;
      }
      .where {
        display: flex;
        align-items: center;
        gap: 8px;
        margin-top: 2px;
        font-size: 13px;
        white-space: nowrap;
      }
      .where strong {
        color: var(--text);
      }
      .location {
        padding: 1px 8px;
        border-radius: 4px;
        background: var(--selected);
        color: var(--accent-text);
        font-weight: 700;
      }
      .location:hover {
        text-decoration: underline;
      }
      .caution {
        display: flex;
        gap: 6px;
        margin-top: 2px;
        font-size: 13px;
      }
      .caution .icon {
        margin-top: 1px;
      }
      .caution :is(.icon, strong) {
        color: var(--caution);
      }
      .fix {
        display: grid;
        flex: 4;
        align-content: start;
        gap: 3px;
        max-width: 760px;
        margin-left: 12px;

        align-self: stretch;
        padding: 8px 14px 10px;
        border-radius: 6px;
        background: var(--inset);
      }
      tfdbg-recording-snippet {
        background: var(--surface);
      }
      .note {
        font-size: 14px;
        line-height: 22px;
      }
      .progress {
        display: flex;
        align-items: center;
        gap: 10px;
        font-size: 13px;
      }
      progress {
        width: 160px;
        accent-color: var(--muted);
      }
      @media (width < 1280px) {
        section {
          font-size: 13px;
        }
        h1 {
          font-size: 15px;
          line-height: 22px;
        }
      }
    `]}};g=h([s.EM(`tfdbg-verdict-banner`)],g)},8881(e,t,n){n.d(t,{PO:()=>o,kN:()=>a,o0:()=>l});let r=[`path`,`trace`,`execution`],i=[`run`,`finding`,`ref`,`view`],s=`p.tfdbg.`;function o(e){let t=new URLSearchParams(e.replace(/^#/,``).replaceAll(`+`,`%2B`)),[n,o,a,l]=i.map(e=>t.get(s+e)??void 0);return{run:n,finding:o,ref:a,view:r.find(e=>e===l)}}function a(e,t){let n=e.replace(/^#/,``).split(`&`).filter(e=>!e.startsWith(s)),r=i.flatMap(e=>{let n=t[e];return n===void 0?[]:`${s}${e}=${encodeURIComponent(n)}`});return`#${[...n,...r].join(`&`)}`}function l(e,t){return i.every(n=>e[n]===t[n])}},6658(e,t,n){n.d(t,{v:()=>l});var r=n(5248);let i=300,s=1e3,o=2e3,a=5e3;class l{constructor(e,t){this.store=e,this.isVisible=t}pollNow({refresh:e=!1}={}){clearTimeout(this.timer),this.running?.abort();if(this.isVisible())this.poll(e)}async poll(e){let{signal:t}=this.running=new AbortController,[n]=await Promise.allSettled([r.FH.overview(e?{refresh:1}:{},t)]);if(t.aborted)return;let l=n.status===`fulfilled`?n.value:void 0;this.timer=setTimeout(()=>this.pollNow(),e?i:function(e){return!e?o:e.searching||e.runs.some(e=>e.state===`reading`)?i:e.runs.some(e=>e.growing)?s:e.runs.length?a:o}(l)),n.status===`fulfilled`?this.store.receiveOverview(n.value):this.store.loseServer(r.zR(n.reason))}}},216(e,t,n){n.d(t,{F:()=>i});var r=n(5248);class i{constructor(e,t,n=()=>!1){this.load=e,this.onChange=t,this.isFinal=n}get latest(){return this.loaded?.value}get current(){return this.loaded?.key===this.wanted?.key?this.latest:void 0}get error(){return this.answered?.key===this.wanted?.key?this.failure:void 0}get isRefused(){return this.error instanceof r.fk&&this.answered?.revision===this.wanted?.revision}want(e,t){if(e?.run!==this.wanted?.params.run)this.running?.abort(),this.running=this.answered=this.loaded=this.failure=void 0;this.wanted=e&&{...t,params:e,key:JSON.stringify(e)},this.startIfNeeded()}startIfNeeded(){if(this.wanted&&!this.running&&this.isOutOfDate(this.wanted))this.run(this.wanted)}isOutOfDate(e){return this.answered?.key!==e.key?!0:this.failure&&!(this.failure instanceof r.fk)?this.answered.contact!==e.contact:this.current!==void 0&&this.isFinal(this.current)?!1:this.answered.revision!==e.revision}async run(e){let{signal:t}=this.running=new AbortController,[n]=await Promise.allSettled([this.load(e.params,t)]);if(t.aborted)return;if(n.status===`fulfilled`)this.loaded={key:e.key,value:n.value};this.failure=n.status===`rejected`?r.zR(n.reason):void 0,this.answered=e,this.running=void 0,this.startIfNeeded(),this.onChange()}}},5550(e,t,n){n.d(t,{H:()=>a,Y:()=>l});var r=/*#__PURE__*/n(9763),i=/*#__PURE__*/n(1074),s=n(6161),o=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let a=(0,r.q)(Symbol(`store`));class l extends s.WF{connectedCallback(){super.connectedCallback(),this.unsubscribe=this.store.subscribe(()=>this.requestUpdate())}disconnectedCallback(){super.disconnectedCallback(),this.unsubscribe?.()}}o([(0,i.F)({context:a})],l.prototype,`store`,void 0)},5747(e,t,n){n.d(t,{i:()=>l});var r=n(5248),i=/*#__PURE__*/n(8881),s=n(216);async function o({run,kind:e,index:t},n){return e===`alert`?(await r.FH.alert({run,position:t},n)).ref:(await r.FH.events({run,kind:e,begin:t,end:t+1},n)).rows[0]?.ref}function a(e){return`${e.cause}.${e.ref}`}class l{constructor(e,t){this.chosen=e,this.savePlace=t,this.listeners=new Set,this.onAnswer=()=>this.update(),this.diagnosisReply=new s.F(r.FH.diagnosis,this.onAnswer),this.firstRef=new s.F(o,this.onAnswer),this.soughtRef=new s.F(o,this.onAnswer),this.detailReply=new s.F(r.FH.event,this.onAnswer),this.contacts=0,this.reconnections=0}subscribe(e){this.listeners.add(e);return()=>this.listeners.delete(e)}get run(){let e=e=>this.overview?.runs.find(t=>t.name===e);return e(this.chosen.run)??e(this.overview?.default_run)??this.overview?.runs[0]}get missingRun(){return this.overview?.searching||this.chosen.run===this.run?.name?void 0:this.chosen.run}get freshness(){return{revision:[this.reconnections,this.run?.start_time,this.run?.state,this.run?.revision].join(),contact:this.contacts}}get diagnosis(){return this.diagnosisReply.current?.diagnosis??void 0}get diagnosedRun(){return this.diagnosisReply.current?.run}get diagnosisError(){return this.diagnosisReply.error}get finding(){let e=this.diagnosis?.findings??[];return e.find(e=>a(e)===this.place.finding)??e.find(e=>e.harmful)}get selectedRef(){return this.place.ref??(this.finding?.ref||this.firstRef.current)}get detail(){return this.detailError&&!this.detailReply.current?void 0:this.detailReply.latest}get detailError(){return this.detailReply.error}get framePosition(){let{chosenFrame:e,detail:t}=this;return e&&e.ref===t?.event.ref?e.position:t?.stack.length?t.focus_frame??0:void 0}get frame(){return this.framePosition===void 0?void 0:this.detail?.stack[this.framePosition]}get view(){let{finding:e,place:t}=this,n=this.detail?.event;return t.view&&(t.view!==`path`||e)?t.view:e&&(!n||n.ref===e.ref||e.path.some(({ref:e})=>e===n.ref))?`path`:n?.kind===`execution`||!this.run?.traces?`execution`:`trace`}selectedIndex(e){if(this.sought?.kind===e)return this.sought.index;let t=this.detailReply.current;return(e===`trace`?t?.trace_index:t?.execution_index)??void 0}selectRun(e){this.move({run:e})}selectFinding(e){this.chosenFrame=void 0,this.choose({finding:a(e),ref:void 0,view:`path`})}select(e,t=this.place.view){this.choose({ref:e,view:t})}reveal(e){this.choose({ref:e,view:this.place.view===`path`?void 0:this.place.view})}selectAt(e,t){if(!this.run)return;this.sought={run:this.run.name,kind:e,index:t},this.update()}selectFrame(e){if(!this.detail)return;this.chosenFrame={ref:this.detail.event.ref,position:e},this.choose({})}showView(e){this.choose({view:e})}goTo(e){if(i.o0(e,this.chosen))return;this.chosen=e,this.sought=void 0,this.update()}receiveOverview(e){if(this.serverError)this.reconnections++;this.contacts++,this.serverError=void 0,this.overview=e,this.update()}loseServer(e){this.serverError=e,this.redraw()}redraw(){for(let e of this.listeners)e()}get place(){return this.chosen.run===this.run?.name?this.chosen:{}}choose(e){this.move({...this.place,run:this.run?.name,...e})}move(e){this.chosen=e,this.sought=void 0,this.savePlace(e),this.update()}firstPosition(e){if(!this.diagnosis||this.finding)return;return e.alerts?{run:e.name,kind:`alert`,index:0}:e.traces?{run:e.name,kind:`trace`,index:0}:e.executions?{run:e.name,kind:`execution`,index:0}:void 0}update(){let{freshness:e}=this,t=this.run?.state===`failed`?void 0:this.run;this.diagnosisReply.want(t&&{run:t.name},e),this.firstRef.want(t&&this.firstPosition(t),e),this.soughtRef.want(this.sought,e);if(this.sought&&this.soughtRef.current){this.select(this.soughtRef.current,this.sought.kind);return}let n=this.selectedRef;this.detailReply.want(t&&n!==void 0?{run:t.name,ref:n}:void 0,e);this.detailReply.isRefused&&t?.state===`ready`&&this.place.ref!==void 0?this.choose({ref:void 0}):this.redraw()}}},6826(e,t,n){var r=n(6161);let i=r.AH`
  :host,
  * {
    box-sizing: border-box;
  }
  * {
    scrollbar-width: thin;
    scrollbar-color: var(--finite) transparent;
  }
  h1,
  h2,
  h3,
  p,
  ul,
  ol,
  pre {
    margin: 0;
    padding: 0;
    font: inherit;
  }
  ul,
  ol {
    list-style: none;
  }
  button {
    padding: 0;
    border: 0;
    background: none;
    color: inherit;
    font: inherit;
    text-align: left;
  }
  button,
  summary {
    cursor: pointer;
  }
  :focus-visible {
    outline: 2px solid var(--accent);
    outline-offset: -2px;
  }
  code,
  .mono {
    font-family: var(--mono);
    font-size: 0.92em;
  }
  p code,
  li > code {
    padding: 1px 4px;
    border-radius: 4px;
    background: color-mix(in srgb, var(--muted) 12%, transparent);
  }
  strong {
    font-weight: 500;
  }
  .muted {
    color: var(--muted);
  }
  .icon {
    flex: none;
    width: 16px;
    height: 16px;
    fill: currentcolor;
  }

  /* Right-to-left overflow cuts the start of a name and keeps its telling end. */
  .tail {
    min-width: 0;
    overflow: hidden;
    direction: rtl;
    text-align: left;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .clip {
    min-width: 0;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .label {
    color: var(--muted);
    font-size: 11px;
    font-weight: 500;
    letter-spacing: 0.05em;
    text-transform: uppercase;
  }
  .tag {
    flex: none;
    padding: 0 6px;
    border: 1px solid var(--border);
    border-radius: 9px;
    color: var(--muted);
    font-size: 11px;
    line-height: 16px;
    white-space: nowrap;
  }
  .icon-button {
    display: grid;
    flex: none;
    place-items: center;
    width: 26px;
    height: 26px;
    border-radius: 5px;
  }
  .icon-button:hover {
    background: var(--hover);
  }
  .icon-button[aria-disabled='true'] {
    background: none;
    opacity: 0.35;
    cursor: default;
  }
`,s=r.AH`
  :host {
    display: flex;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
    overflow: hidden;
    border: 1px solid var(--border);
    border-radius: 8px;
    background: var(--surface);
    container-type: inline-size;
  }
  header {
    display: flex;
    flex: none;
    align-items: center;
    gap: 8px;
    height: 34px;
    padding: 0 12px;
    border-bottom: 1px solid var(--border);
    white-space: nowrap;
  }
  h2 {
    font-weight: 500;
  }
  .body {
    flex: 1;
    min-height: 0;
    overflow: auto;
  }
  .message {
    margin: auto;
    padding: 16px 24px;
    max-width: 480px;
    color: var(--muted);
    text-align: center;
    overflow-wrap: anywhere;
  }
`,o=r.AH`
  .row {
    display: flex;
    align-items: center;
    gap: 8px;
    width: 100%;
    min-height: 28px;
    padding: 0 12px;
  }
  button.row:hover,
  .row[role='option']:hover,
  summary.row:hover {
    background: var(--hover);
  }
  .row.row:is([aria-current='true'], [aria-selected='true']) {
    background: var(--selected);
    box-shadow: inset 3px 0 var(--accent);
  }
  summary.row {
    gap: 4px;
    padding-left: 8px;
    color: var(--muted);
  }
  summary::-webkit-details-marker {
    display: none;
  }
  details[open] > summary .icon {
    rotate: 90deg;
  }
`;n.d(t,[`bH`,0,o,`d2`,0,s,`ir`,0,i])},3358(e,t,n){n.d(t,{A:()=>i});let r=n(6161).AH`
  :root {
    color-scheme: light;
    --page: #f3f4f6;
    --surface: #ffffff;
    --inset: #f5f6f8;
    --hover: #eff1f4;
    --border: #dcdfe4;
    --text: #1f2328;
    --muted: #5c6470;
    --accent: #f57c00;
    --accent-text: #a84f00;
    --selected: #fff1df;
    --nan: #c81e45;
    --neg_inf: #1a5fd0;
    --pos_inf: #8435c9;
    --bad: var(--nan);
    --negative: #6b7480;
    --zero: #d5d9df;
    --positive: #a3abb6;
    --finite: #b4bbc5;
    --good: #27713f;
    --caution: #805b00;
    --syntax-keyword: #6c4a94;
    --syntax-string: #3a6e48;
    --syntax-number: #1f6685;
    --syntax-definition: #2c5291;
    --shadow: 0 6px 24px rgb(0 0 0 / 16%);
    --sans: Roboto, -apple-system, 'Segoe UI', Arial, sans-serif;
    --mono: 'Roboto Mono', ui-monospace, Menlo, Consolas, monospace;
  }

  :root.dark {
    color-scheme: dark;
    --page: #212224;
    --surface: #2c2d30;
    --inset: #242528;
    --hover: #37393d;
    --border: #43464b;
    --text: #e9ebee;
    --muted: #aab0b9;
    --accent: #ff9830;
    --accent-text: #ffb466;
    --selected: #473523;
    --nan: #ff8fa3;
    --neg_inf: #84b6ff;
    --pos_inf: #d0a2ff;
    --negative: #b4bbc5;
    --zero: #50555d;
    --positive: #808893;
    --finite: #6f7680;
    --good: #80cf9a;
    --caution: #e6c36a;
    --syntax-keyword: #c5aee3;
    --syntax-string: #a3cba9;
    --syntax-number: #8fc8de;
    --syntax-definition: #a5c0ee;
    --shadow: 0 6px 24px rgb(0 0 0 / 50%);
  }

  body {
    margin: 0;
    background: var(--page);
    color: var(--text);
    font: 13px / 1.45 var(--sans);
  }
`;function i(e){let t=r.styleSheet;if(t&&!document.adoptedStyleSheets.includes(t))document.adoptedStyleSheets.push(t);document.documentElement.classList.toggle(`dark`,e)}},2528(e,t,n){n.d(t,{U:()=>i});var r=/*#__PURE__*/n(783);function i({activate:e=!1,horizontal:t=!1}={}){let[n,i]=t?[`ArrowLeft`,`ArrowRight`]:[`ArrowUp`,`ArrowDown`],s={[n]:-1,[i]:1,Home:-1/0,End:1/0};return t=>{let n=s[t.key];if(n===void 0||t.altKey||t.metaKey)return;let i=[...t.currentTarget.querySelectorAll(`button`)].filter(e=>e.checkVisibility()),o=i.indexOf(t.target);if(o<0)return;t.preventDefault();let a=i[r.q(o+n,0,i.length-1)];a?.focus();if(e)a?.click()}}},2608(e,t,n){var r=n(6161),i=n(5707),s=n(3561),o=n(5952),a=/*#__PURE__*/n(5461),l=n(6826),d=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let c=class extends r.WF{constructor(){super(...arguments),this.health=null,this.detailed=!1}render(){let{health:e}=this,t=e?o.AR(e):[],n=e?o.MF(e):``,i=t.length?t.map(e=>o.rm(e)).join(`, `):o.Hw(e),l=e?a.nx(e):[],d=[...e?.holds.length?[`elements not counted`]:[],...e&&l.some(({nearsLimit:e})=>e)?[a.XW(e)]:[]],c=[i,l.map(a._c).join(`, `),...d].filter(Boolean).join(`; `),g=n?`${n}: ${c}`:c;return(0,r.qy)`
      <div class="pill" role="img" aria-label=${g} title=${g}>
        <span class="type mono muted clip">${this.detailed?n:e&&o.xr(e)}</span>
        <span class="bar">${o.Kx(t)?t.map(u):function(e){let t=e.filter(o.e2).flatMap(({kind:e})=>[e,`zero`]).map((e,t)=>`var(--${e}) ${t*3}px ${(t+1)*3}px`);return(0,r.qy)`<span style="flex-grow: 1; background: repeating-linear-gradient(120deg, ${t.join()})"></span>`}(t)}</span>
        <span class="labels">
          ${t.length||l.length?r.s6:(0,r.qy)`<span class="muted">${i}</span>`}
          ${this.detailed?[t.map(p),l.map(e=>(0,r.qy)`<span><span class="muted">${e.name}</span> ${h(e)}</span>`),d.map(e=>(0,r.qy)`<span class="muted">${e}</span>`)]:function(e,t){let n=e.filter(o.e2);if(n.length>1)return n.map(e=>f(e,o.cC[e.kind],`several`));if(n[0])return f(n[0],o.rm(n[0],s.Nx));let i=e.find(({kind:e})=>e===`zero`),[a,l]=t.map(e=>h(e,2));return a&&(!i||!l||t.some(({nearsLimit:e})=>e))?(0,r.qy)`<span class="range muted clip">${a}${l?[` … `,l]:r.s6}</span>`:e.length?(0,r.qy)`<span class="muted">${i?o.rm(i,s.Nx):`finite`}</span>`:r.s6}(t,l)}
        </span>
      </div>
    `}static{this.styles=[l.ir,r.AH`
      :host {
        display: block;
        flex: none;
      }
      .pill {
        display: flex;
        align-items: center;
        gap: 8px;
        font-size: 12px;
        white-space: nowrap;
      }
      .type {
        min-width: var(--type-width, 0);
        max-width: 150px;
        text-align: right;
      }
      .bar {
        display: flex;
        flex: none;
        gap: 1px;
        width: 52px;
        height: 10px;
        overflow: hidden;
        border-radius: 3px;
        forced-color-adjust: none;
      }
      .bar:not(:has(span)) {
        border: 1px dashed var(--border);
      }
      /* The basis keeps one element among millions in sight. */
      .bar span {
        flex-basis: 3px;
      }
      .bar :is(.nan, .neg_inf, .pos_inf) {
        flex-basis: 5px;
      }
      .labels {
        display: flex;
        gap: 4px;
        width: 104px;
      }
      .range {
        font-size: 11px;
      }
      .exact-zero {
        color: var(--text);
        font-weight: 700;
      }
      .near-limit {
        color: var(--caution);
        font-weight: 700;
      }
      .alarm {
        font-weight: 500;
      }
      .several {
        font-size: 11px;
        letter-spacing: -0.02em;
      }
      .swatch {
        display: inline-block;
        width: 8px;
        height: 8px;
        margin-right: 5px;
        border-radius: 2px;
      }
      @container (width < 480px) {
        /* In a narrow row the op's name matters more. The tooltip still tells the type. */
        :host(:not([detailed])) .type {
          display: none;
        }
        .bar {
          width: 40px;
        }
      }
      :host([detailed]) .pill {
        flex-wrap: wrap;
        gap: 4px 12px;
      }
      :host([detailed]) .type {
        max-width: 100%;
      }
      :host([detailed]) :is(.type:empty, .bar:not(:has(span))) {
        display: none;
      }
      :host([detailed]) .bar {
        flex: 1 1 80px;
        max-width: 320px;
        height: 12px;
      }
      :host([detailed]) .labels {
        flex-wrap: wrap;
        gap: 0 14px;
        width: 100%;
      }
    `]}};d([(0,i.MZ)({attribute:!1})],c.prototype,`health`,void 0),d([(0,i.MZ)({type:Boolean,reflect:!0})],c.prototype,`detailed`,void 0),c=d([i.EM(`tfdbg-health-pill`)],c);function u({kind:e,count:t}){return(0,r.qy)`<span class=${e} style="flex-grow: ${t??1}; background: var(--${e})"></span>`}function h({value:e,nearsLimit:t},n){return(0,r.qy)`<span class=${t?`near-limit`:e===0?`exact-zero`:``}>${a.Fl(e,n)}</span>`}function f(e,t,n=``){return(0,r.qy)`<span class="alarm ${n}" style="color: var(--${e.kind})">${t}</span>`}function p(e){let t=o.rm(e);return(0,r.qy)`<span
    ><span class="swatch" style="background: var(--${e.kind})"></span
    >${o.e2(e)?f(e,t):t}</span
  >`}},4329(e,t,n){n.d(t,{K:()=>i,g:()=>s});var r=n(6161);function i(e){return(0,r.qy)`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${e}></path></svg>`}function s(e,t,n){return(0,r.qy)`<button class="icon-button" aria-label=${t} title=${t} aria-disabled=${!n} @click=${n}>
    ${i(e)}
  </button>`}},1441(e,t,n){var r=/*#__PURE__*/n(9165),i=n(6161),s=n(5707),o=/*#__PURE__*/n(4901),a=n(6826),l=n(4329),d=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let c=class extends i.WF{constructor(){super(...arguments),this.logdir=``,this.way=`command`,this.copied=!1}get code(){return o.r(this.way,this.logdir)}async copy(){await navigator.clipboard.writeText(this.code),this.copied=!0,setTimeout(()=>this.copied=!1,2e3)}render(){let[e,t]=this.copied?[r.Tfj,`Copied`]:[r.$BT,`Copy the ${this.way}`];return(0,i.qy)`
      <pre><code>${this.code}</code></pre>
      ${isSecureContext?l.g(e,t,()=>void this.copy()):i.s6}
    `}static{this.styles=[a.ir,i.AH`
      :host {
        display: flex;
        gap: 8px;
        padding: 6px 6px 6px 14px;
        border: 1px solid var(--border);
        border-radius: 6px;
        background: var(--inset);
      }
      pre {
        flex: 1;
        padding: 4px 0;
        white-space: pre-wrap;
        overflow-wrap: anywhere;
      }
    `]}};d([(0,s.MZ)()],c.prototype,`logdir`,void 0),d([(0,s.MZ)()],c.prototype,`way`,void 0),d([(0,s.wk)()],c.prototype,`copied`,void 0),c=d([s.EM(`tfdbg-recording-snippet`)],c)},591(e,t,n){n.d(t,{C:()=>o,R:()=>s});var r=n(6161),i=n(6889);function s(e,t=``){return(0,r.qy)`<span class="tail ${t}" title=${e}><bdi dir="ltr">${e}</bdi></span>`}function o(e){return i.n(e).map((e,t)=>t%2?(0,r.qy)`<code>${e}</code>`:e)}},9949(e,t,n){n.d(t,{Fh:()=>d,c2:()=>c});var r=/*#__PURE__*/n(9165),i=n(6161),s=n(5707),o=n(6826),a=n(4329),l=function(e,t,n,r){var i=arguments.length,s=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)s=Reflect.decorate(e,t,n,r);else for(var a=e.length-1;a>=0;a--)if(o=e[a])s=(i<3?o(s):i>3?o(t,n,s):o(t,n))||s;return i>3&&s&&Object.defineProperty(t,n,s),s};let d={harmful:{label:`Harmful`,path:r.lTU,color:`var(--nan)`},harmless:{label:`Harmless`,path:r.rvk,color:`var(--good)`},clean:{label:`Clean`,path:r.NG3,color:`var(--good)`},unknown:{label:`Unknown`,path:r.wRd,color:`var(--caution)`},reading:{label:`Reading`,path:r.MoT,color:`var(--muted)`},failed:{label:`Unreadable`,path:r.rZW,color:`var(--caution)`}};function c(e){return e.state===`ready`?e.verdict??`reading`:e.state}let u=class extends i.WF{constructor(){super(...arguments),this.status=`reading`}render(){let{label:e,path:t,color:n}=d[this.status];return(0,i.qy)`<span style="color: ${n}">${a.K(t)}${e}</span>`}static{this.styles=[o.ir,i.AH`
      :host {
        flex: none;
      }
      span {
        display: flex;
        align-items: center;
        gap: 4px;
        font-weight: 500;
      }
    `]}};l([(0,s.MZ)()],u.prototype,`status`,void 0),u=l([s.EM(`tfdbg-verdict-badge`)],u)}},t={};function n(r){var i=t[r];if(i!==void 0)return i.exports;var s=t[r]={exports:{}};return e[r](s,s.exports,n),s.exports}n.m=e;var o=[];n.O=(e,t,r)=>{if(t){o.push([t,r]);return}for(var i=0;i<o.length;i++){let[t,r]=o[i];var s=!0;for(var a=0;a<t.length;a++)n.O.j(t[a])?t.splice(a--,1):s=!1;if(s){o.splice(i--,1);var l=r();if(l!==void 0)e=l}}return e},n.d=(e,t)=>{if(Array.isArray(t)){var r=0;while(r<t.length){var i=t[r++],s=t[r++],o={enumerable:!0,[s?`get`:`value`]:s||t[r++]};if(!n.o(e,i))Object.defineProperty(e,i,o)}}else for(var i in t)if(n.o(t,i)&&!n.o(e,i))Object.defineProperty(e,i,{enumerable:!0,get:t[i]})},n.f={},n.e=e=>{var t=[];return n.f.j(e,t),Promise.all(t)},n.o=(e,t)=>Object.hasOwn(e,t),n.r=e=>Object.defineProperties(e,{[Symbol.toStringTag]:{value:`Module`},__esModule:{value:!0}});export{n as __webpack_require__,s as render};var a={codemirror:()=>import("./codemirror.js"),"source-editor":()=>import("./source-editor.js")},l={index:0},d=e=>{let{__webpack_esm_ids__:t,__webpack_esm_modules__:r,__webpack_esm_runtime__:i}=e;var s,o=0;Object.assign(n.m,r);if(i)i(n);for(;o<t.length;o++){s=t[o];if(n.o(l,s)&&l[s])l[s][0]();l[s]=0}n.O()};n.f.j=(e,t)=>{var r=n.o(l,e)?l[e]:void 0;if(r!==0)if(r)t.push(r[1]);else{var i=Promise.race([a[e]().then(d,t=>{if(l[e]!==0)l[e]=void 0;throw t}),new Promise(t=>r=l[e]=[t])]);t.push(r[1]=i)}},n.C=d,n.O.j=e=>l[e]===0;import*as r from"./libraries.js";n.C(r);let i=n.O(void 0,[`libraries`],()=>n(1440)),s=n.O(i).X;