var e={5248(e,t,s){s.d(t,{FH:()=>c,fk:()=>n,rs:()=>i,zR:()=>d});class n extends Error{}let r=3e4;function i(e,t){let s=Object.entries(t).filter(([,e])=>e!==void 0);return`${e}?${new URLSearchParams(s.map(([e,t])=>[e,String(t)])).toString()}`}async function o(e,t,s,o){let a=AbortSignal.timeout(r),l=await fetch(i(e,t),{...o,signal:s?AbortSignal.any([s,a]):a}).catch(e=>{throw Error(`TensorBoard does not answer.`,{cause:e})});if(l.ok)return await l.json();let c=await l.json().catch(()=>null);throw c?.error&&l.status<500?new n(c.error):Error(c?.error??`TensorBoard answered with HTTP status ${l.status}.`)}function a(e){return(t,s)=>o(e,t,s)}function l(e){return a(`views/${e}`)}let c={overview:a(`overview`),diagnosis:a(`diagnosis`),event:a(`event`),alert:a(`alert`),sourceFile:a(`source_files/file`),liveStatus:a(`live/status`),liveCommand:e=>o(`live/command`,{},void 0,{method:`POST`,headers:{"Content-Type":`application/json`},body:JSON.stringify(e)}),tracks:l(`tracks`),pick:l(`pick`),locate:l(`locate`),step:l(`step`),nearest:l(`nearest`),rows:l(`rows`),rowOf:l(`row_of`),facets:l(`facets`),alerts:l(`alerts`),neighbourhood:l(`neighbourhood`),jumps:l(`jumps`),history:l(`history`),layers:l(`layers`),trainings:l(`trainings`),health:l(`health`),signal:l(`signal`),comparison:l(`comparison`),tensors:l(`tensors`),tensor:l(`tensor`),heatmap:l(`heatmap`),cells:l(`cells`),badElement:l(`bad_element`),files:l(`files`),lineMarks:l(`line_marks`),lineOps:l(`line_ops`)};function d(e){return e instanceof Error?e:Error(String(e))}},792(e,t,s){s.d(t,{n:()=>i,t:()=>o});var n=s(5248);async function r(e,{run,form,options:t},s){let r={run,form,revision:s,...Object.fromEntries(t.map(e=>[e,1]))},i=await fetch(n.rs(`share/${e}`,r)).catch(e=>{throw Error(`TensorBoard does not answer.`,{cause:e})});if(i.ok)return i;throw Error((await i.json().catch(()=>null))?.error??`TensorBoard answered with HTTP status ${i.status}.`)}async function i(e){return await(await r(`preview`,e)).json()}async function o(e,{revision:t}){return(await r(`file`,e,t)).blob()}},9831(e,t,s){s.d(t,{VH:()=>d,ci:()=>c,pZ:()=>h,yI:()=>l});var n=s(8881);let r=150,i,o=!1,a={};function l(){return n.PO(parent.location.hash)}function c(e){let t=new URL(parent.location.href);return t.hash=n.kN(t.hash,e),t.href}function d(e,t){clearTimeout(i),o||=t,i=setTimeout(()=>{let t=c(e);a=n.PO(new URL(t).hash),o?parent.location.assign(t):parent.location.replace(t),o=!1},r)}function h(e){a=l(),parent.addEventListener(`popstate`,()=>{if(!n.o0(l(),a))clearTimeout(i),o=!1,e(a=l())})}},9995(e,t,s){s.d(t,{P:()=>n});function n(e){let t=parent.document.body,s=()=>e(t.classList.contains(`dark-mode`));new MutationObserver(s).observe(t,{attributeFilter:[`class`]}),s()}},9101(e,t,s){s.d(t,{w:()=>n});function n(){let e=new URL("../../../",document.baseURI).href,t=new CSSStyleSheet;for(let{sheet:s}of parent.document.querySelectorAll(`style`))for(let{cssText:n}of s?.cssRules??[])if(n.startsWith(`@font-face`))t.insertRule(n.replaceAll(`url("/`,`url("${e}`));document.adoptedStyleSheets.push(t)}},5059(e,t,s){s.d(t,{e:()=>r});var n=s(1167);function r(e){document.addEventListener(`keydown`,e),parent===window||parent.document.addEventListener(`keydown`,t=>{let{target:s}=t;if(n.z()&&(s===parent.document.body||s?.role===`tab`))e(t)})}},7730(e,t,s){s.d(t,{X:()=>n});function n(e){let{port1:t,port2:s}=new MessageChannel;t.onmessage=({data:s})=>{let{type:n,id,isReply:r}=JSON.parse(s);if(!r){t.postMessage(JSON.stringify({type:n,id,payload:null,error:null,isReply:!0}));if(n===`experimental.DataReloaded`)e()}},parent.postMessage(`experimental.bootstrap`,location.origin,[s])}},1167(e,t,s){s.d(t,{K:()=>i,z:()=>r});let n=window.frameElement;function r(){return!document.hidden&&n?.style.visibility!==`hidden`}function i(e){document.addEventListener(`visibilitychange`,e);if(n)new MutationObserver(e).observe(n,{attributeFilter:[`style`]})}},1440(e,t,s){s.d(t,{X:()=>f});var n=s(9831),r=/*#__PURE__*/s(9995),i=/*#__PURE__*/s(9101),o=s(5059),a=/*#__PURE__*/s(7730),l=s(1167),c=s(4237),d=s(6658),h=s(7717),p=s(5747),u=s(3358);function f(){let e=new p.i(n.yI(),n.VH),t=new d.v(e,l.z);e.refresh=()=>t.pollNow({refresh:!0}),i.w(),r.P(t=>{u.A(t),e.redraw()}),n.pZ(t=>e.goTo(t)),a.X(e.refresh),o.e(t=>h.g(e,t)),l.K(()=>t.pollNow()),document.documentElement.lang=`en`,document.title=`NaN Debugger`;let s=new c.X;s.store=e,document.body.append(s),t.pollNow()}},4082(e,t,s){s.d(t,{CM:()=>i,Kp:()=>n,Mq:()=>r});function n(e,t,s){let n=e?.getContext(`2d`);if(!e||!n||t<=0||s<=0)return;e.width=Math.round(t*devicePixelRatio),e.height=Math.round(s*devicePixelRatio),n.scale(devicePixelRatio,devicePixelRatio);let r=getComputedStyle(e),i=new Map,o=e=>{if(!i.has(e))i.set(e,r.getPropertyValue(`--${e}`));return i.get(e)??``};n.font=`11px ${o(`sans`)}`,n.textBaseline=`middle`;return{context:n,theme:o}}class r{constructor(){this.inputs=[]}isStale(...e){let t=[...e,devicePixelRatio,document.documentElement.className],s=t.some((e,t)=>e!==this.inputs[t]);return this.inputs=t,s}}function i(e,t){return e<t/2?`left: ${e+14}px`:`right: ${t-e+10}px`}},783(e,t,s){s.d(t,{q:()=>n});function n(e,t,s){return Math.max(t,Math.min(s,e))}},4606(e,t,s){s.d(t,{D:()=>n});async function n(e){try{await parent.navigator.clipboard.writeText(e);return!0}catch{return function(e){let t=!1,s=s=>{s.clipboardData?.setData(`text/plain`,e),s.preventDefault(),s.stopPropagation(),t=s.clipboardData!==null};document.addEventListener(`copy`,s,!0);let n=document.execCommand(`copy`);return document.removeEventListener(`copy`,s,!0),n&&t}(e)}}},3561(e,t,s){s.d(t,{Aj:()=>k,B4:()=>a,Cj:()=>q,Fl:()=>g,Lw:()=>_,Nx:()=>l,P$:()=>h,Vu:()=>p,Xy:()=>$,aw:()=>w,di:()=>x,ei:()=>f,fU:()=>u,j$:()=>m,pS:()=>v,pq:()=>c,rN:()=>y,wv:()=>d});let n=new Intl.NumberFormat(`en-US`),r=new Intl.NumberFormat(`en-US`,{notation:`compact`}),i=new Intl.DateTimeFormat(void 0,{dateStyle:`medium`,timeStyle:`medium`}),o=new Intl.DateTimeFormat(void 0,{hour:`2-digit`,minute:`2-digit`,second:`2-digit`,fractionalSecondDigits:3,hourCycle:`h23`});function a(e){return n.format(e)}function l(e){return e<1e4?n.format(e):r.format(e)}function c(e,t){return`${a(e)} ${t}${e===1?``:`s`}`}function d(e){return e.state===`reading`||e.running||e.unfinished?` so far`:``}function h(e){return e?.windowed||e?.excerpt?` in the kept steps`:``}function p(e){return`${Math.min(99,Math.floor(e.progress*100))}%`}function u(e){let t=new Date(e*1e3);return Number.isNaN(t.getTime())?`unknown time`:i.format(t)}function f(e){let t=new Date(e*1e3);return Number.isNaN(t.getTime())?`unknown`:o.format(t)}function g(e){return e.split(/[/\\]/).at(-1)??e}function m({file:e,line:t,cell:s=null}){if(s!==null)return t===null?`Cell ${s}`:`Cell ${s}, line ${t}`;if(e!==null)return t===null?g(e):`${g(e)}:${t}`}function v({file:e,cell:t=null}){return t===null?e??``:``}function y({step:e,last_step:t}){if(e!==null)return t===null||t===e?`step ${a(e)}`:`steps ${a(e)}–${a(t)}`}function w({op_type:e}){return e??`Unknown op`}function x({op_type:e,op_name:t}){return t?.toLowerCase()===e?.toLowerCase()?``:t??``}let b=/^(Placeholder|OptionalGetValue|(MultiDevice)?IteratorGetNext)/;function $({op_type:e,phase:t}){return t===`input`&&(e===null||b.test(e))}function k(e){return $(e)?`Input`:e.op_type===null&&e.cause===`deliberate_infinity`?`Constant`:w(e)}function _(e,t=null){let s=e.is_call?`function call`:`eager op`;return e.kind!==`execution`?x(e)||(t??``):t?`${s} at ${t}`:s}function q(e){return e?e.traces+e.executions:0}},5952(e,t,s){s.d(t,{AR:()=>o,Hw:()=>c,Kx:()=>a,MF:()=>d,cC:()=>r,e2:()=>i,rm:()=>l,xr:()=>h});var n=s(3561);let r={nan:`NaN`,neg_inf:`-Inf`,negative:`negative`,zero:`zero`,positive:`positive`,pos_inf:`+Inf`,bad:`NaN or Inf`,finite:`finite`};function i({kind:e}){return e===`nan`||e===`neg_inf`||e===`pos_inf`||e===`bad`}function o(e){if(e.finite===null)return[];let t=t=>({kind:t,count:e.holds.includes(t)?null:e[t]??0}),s=[t(`nan`),t(`neg_inf`),...function({finite:e,size:t,nan:s,neg_inf:n,pos_inf:r,negative:i,zero:o,positive:a,min:l,max:c}){return i!==null&&o!==null&&a!==null?[{kind:`negative`,count:i},{kind:`zero`,count:o},{kind:`positive`,count:a}]:t!==null&&s!==null&&n!==null&&r!==null?[{kind:`finite`,count:t-s-n-r}]:e||l!==null||c!==null?[{kind:`finite`,count:null}]:[]}(e),t(`pos_inf`)].filter(({count:e})=>e===null||e>0);return e.finite||s.some(i)?s:[{kind:`bad`,count:null},...s]}function a(e){return!e.some(t=>t.count===null&&(i(t)||e.length>1))}function l({kind:e,count:t},s=n.B4){return t===null?r[e]:`${r[e]} ×${s(t)}`}function c(e){return e?.size===0?`empty`:`no values`}function d({dtype:e,shape:t,rank:s,size:r}){let i=r===null?null:n.pq(r,`element`);return s===0?p(` `,e,`scalar`):t?p(` `,e,`[${t.map(e=>e??`?`).join(`, `)}]`):p(`, `,e,s===null?null:`rank ${s}`,i)}function h({dtype:e,shape:t,rank:s,size:r}){let i=e?.replace(/^(b?f|u|i|c)(?:loat|int|nt|omplex)(?=\d)/,`$1`)??null;return s===0?p(` `,i,`scalar`):t?p(` `,i,`[${t.map(e=>e??`?`).join(`,`)}]`):s!==null?p(` `,i,`${s}-D`):p(` `,i,r===null?null:`size ${n.Nx(r)}`)}function p(e,...t){return t.filter(Boolean).join(e)}},6889(e,t,s){s.d(t,{n:()=>l});let n=String.raw`\((?:[^()]|\([^()]*\))*\)`,r=String.raw`(?:tf|np|keras|tfdbg)(?:\.\w+)+`,i=String.raw`\w+(?:\.\w+)*${n}`,o=String.raw`\w+=(?:"[^"]*"|-?\w+(?:[.-]\d+)*)`,a=new RegExp(String.raw`(?<![\w./-])(${String.raw`tfdbg run(?: --\w+)*`}|${i}|${r}|${o})`);function l(e){return e.split(a)}},6413(e,t,s){s.d(t,{K9:()=>r,QA:()=>o,dE:()=>a,l2:()=>c,ls:()=>l,oK:()=>i});var n=s(3561);function r({step:e,training_step:t,stage:s}){let r=t??e;return d([r!==null&&`step ${n.B4(r)}`,s&&s!==`training`&&`in ${s}`])}function i({training_step:e,stage:t}){return d([e!==null&&`step ${n.B4(e)}`,t!==`training`&&t])}function o(e){let{step:t,training_step:s,stage:i}=e;return(s??t)===t&&(i??`training`)===`training`?n.rN(e)??``:r(e)}function a({stage:e,model:t,epoch:s,batch:r}){let i=e&&e!==`training`?`${e} `:``;return d([t!==null&&`model "${t}"`,s!==null&&`epoch ${n.B4(s)}`,r!==null&&`${i}batch ${n.B4(r)}`])}function l(e){let{iteration:t,loop_iteration:s}=e;return d([a(e),t!==null&&`optimizer iteration ${n.B4(t)}`,s!==null&&`iteration ${n.B4(s)} of its loop`])}function c(e){return e.charAt(0).toUpperCase()+e.slice(1)}function d(e){return e.filter(Boolean).join(`, `)}},5461(e,t,s){s.d(t,{Fl:()=>c,XW:()=>l,_c:()=>a,nx:()=>o});let n={float16:65504,bfloat16:33895e34,float32:34028e34,float64:17976e304,complex64:34028e34,complex128:17976e304},r=1e-8,i=1/4;function o({min:e,max:t,dtype:s,size:o,finite:a}){let l=(n[s??``]??1/0)*(s===`float16`?i:r),c=(e,t)=>t===null?[]:[{name:e,value:t,nearsLimit:Math.abs(t)>=l}];return e===t&&a!==!1?c(o===1?`value`:`all`,e):[...c(`min`,e),...c(`max`,t)]}function a({name:e,value:t}){return`${e} ${c(t)}`}function l({dtype:e}){return`near the limit of ${e??``}, ${c(n[e??``]??1/0)}`}function c(e,t=4){let s=Math.abs(e);if(s!==0&&(s<.001||s>=1e5))return e.toExponential(t-1).replace(/\.?0*e\+?/,`e`);let n=s>=10**t?Math.round(e):Number(e.toPrecision(t));return`${Math.abs(n)===1&&s!==1?`~`:``}${String(n)}`}},4901(e,t,s){s.d(t,{r:()=>n});function n(e,t){return e===`command`?`tfdbg run --logdir ${function(e){return/^[\w./:=+@-]+$/.test(e)?e:/^[A-Z]:\\[^"$`%]*$/i.test(e)?`"${e}"`:`'${e.replaceAll(`'`,String.raw`'\''`)}'`}(t??`logs`)} train.py`:`import tensorboard_plugin_tfdbg as tfdbg\ntfdbg.record(${JSON.stringify(t??`logs`)})`}},298(e,t,s){s.d(t,{E:()=>n,i:()=>r});let n={state:`state`,data:`data`,precision:`precision`,formula:`formula`,learning_rate:`learning rate`};function r({root:e,file:t,line:s,explanation:n}){return e?.file===t&&e.line===s&&e.explanation.startsWith(n)?void 0:e??void 0}},3100(e,t,s){s.d(t,{M:()=>n});class n{constructor(e){this.host=e,this.width=0,this.height=0,this.observer=new ResizeObserver(()=>{this.width=e.clientWidth,this.height=e.clientHeight,e.requestUpdate()}),e.addController(this)}hostConnected(){this.observer.observe(this.host)}hostDisconnected(){this.observer.disconnect()}}},1984(e,t,s){s.d(t,{L:()=>o});let n=0,r={color:`finite`,label:`finite`,band:[0,1]},i=[r,{color:`harmless`,label:`harmless`,band:[.38,.62]},{color:`bad`,label:`NaN or Inf`,band:[0,1]},{color:`pos_inf`,label:`+Inf`,band:[0,.6]},{color:`neg_inf`,label:`-Inf`,band:[.4,1]},{color:`nan`,label:`NaN`,band:[0,1]}];function o(e){return i[e??n]??r}s.d(t,[`v`,0,i])},502(e,t,s){s.d(t,{CT:()=>o,Jt:()=>a,KT:()=>l,kK:()=>h,my:()=>d,zc:()=>c});var n=s(3561),r=s(6413);let i={silent_overflow:`silent overflow`,loss_scale_collapse:`loss scale collapse`,gradient_underflow:`gradient underflow`,dead_units:`dead units`,saturated_units:`saturated units`,no_gradient:`missing gradient`,vanishing_gradient:`vanishing gradient`,spike:`loss spike`,growth:`growth toward overflow`};function o({kind:e}){return r.l2(i[e])}function a({kind:e,step:t}){return t===null?``:`${e===`spike`?`at`:`from`} step ${n.B4(t)}`}function l(e){let t=a(e);return`${o(e)}${e.layer?` in layer "${e.layer}"`:``}${t&&`, ${t}`}`}function c({kind:e,model:t,layer:s,line:n}){return[e,t,s,n].join(`.`)}function d({unchecked_symptoms:e,verdict:t}){return e.length&&t!==`harmful`?`Not looked for: ${e.map(e=>i[e]).join(`, `)}.`:``}function h({symptoms:e,warnings:t}){return e.some(({kind:e})=>e===`growth`)?[]:t}},545(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(5248),a=s(3561),l=s(6413),c=s(5550),d=s(6826),h=s(2640),p=/*#__PURE__*/s(2528),u=s(565),f=s(4329),g=s(2093),m=s(591),v=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let y=[`nan`,`neg_inf`,`pos_inf`,`events`],w={tensor:`Tensor`,role:`Role`,device:`Device`,first:`When`,nan:`NaN`,neg_inf:`-Inf`,pos_inf:`+Inf`,events:`NaN or Inf`},x=class extends c.Y{constructor(){super(...arguments),this.table=this.resource(o.FH.alerts),this.facets=this.resource(o.FH.facets)}get query(){let{store:e}=this,t=e.setting(`alerts.sort`)??``,s=Object.keys(w).find(e=>e===t.replace(/^-/,``)),n=/^[1-9]\d{0,8}$/.exec(e.setting(`alerts.page`)??``)?.[0]??1;return{tensor:e.setting(`alerts.text`)??``,device:e.setting(`alerts.device`)??``,sort:s??`role`,descending:Number(s!==void 0&&t.startsWith(`-`)),begin:(Number(n)-1)*100}}willUpdate(){this.ask(this.table,{...this.query,end:this.query.begin+100}),this.ask(this.facets,{})}change(e){this.store.amend({"alerts.page":``,...e}),this.renderRoot.querySelector(`.body`)?.scrollTo(0,0)}render(){let{latest:e,error:t}=this.table;if(e?.unfiltered===0)return(0,r.qy)`<p class="message"><span>${this.whyEmpty()}</span></p>`;let{tensor:s,device:n}=this.query,i=this.facets.latest?.devices.map(({name:e,title:t})=>[e,t])??[];return(0,r.qy)`
      <div class="bar" role="search" aria-label="Filters">
        ${u.M8(`tensor`,`Tensor name or regex`,`Tensor or regex`,s,e=>this.change({"alerts.text":e}))}
        ${i.length>1||n?u.cM(`Device`,`Any device`,i,n,e=>this.change({"alerts.device":e})):r.s6}
        ${e?this.renderPager(e):r.s6}
      </div>
      ${t?(0,r.qy)`<p class="message" role="status">${t.message}</p>`:e&&this.renderTable(e,new Map(i))}
    `}whyEmpty(){let{run:e}=this.store;return e?.modes.some(e=>e!==`NO_TENSOR`&&e!==`SHAPE`)?`No tensor holds NaN or Inf${a.wv(e)}.`:(0,r.qy)`No values were recorded, so there can be no alerts. ${h.ZR}`}renderPager({total:e,begin:t,rows:s}){let i=t=>t>=0&&t<e?()=>this.change({"alerts.page":String(t/100+1)}):void 0,o=a.pq(e,`row`);return e<=100?(0,r.qy)`<span class="total muted" role="status">${o}</span>`:(0,r.qy)`
      <span class="total muted" role="status"
        >${a.B4(t+1)}–${a.B4(t+s.length)} of ${o}</span
      >
      ${f.g(n.LyG,`Previous page`,i(t-100))}
      ${f.g(n.mI8,`Next page`,i(t+100))}
    `}renderTable({rows:e},t){let{run:s,selectedRef:n}=this.store,i=!s?.modes.includes(`CURT_HEALTH`)||s.windowed,o=y.filter(e=>e===`events`!==i),c=[`tensor`,`role`,...t.size>1?[`device`]:[],`first`,...o],d=e.find(({ref:e})=>e===n)??e[0];return(0,r.qy)`<div class="body">
      <table aria-busy=${!this.table.current}>
        <caption class="muted">
          Counts are of events${a.P$(s)}, not of elements.
        </caption>
        <thead>
          <tr>
            ${c.map(e=>this.renderHeading(e))}
          </tr>
        </thead>
        <tbody @keydown=${p.U({activate:!0})}>
          ${e.map(e=>(0,r.qy)`<tr aria-current=${e.ref===n} @click=${()=>this.store.select(e.ref,`alerts`)}>
        <th scope="row">
          <button tabindex=${e===d?0:-1} title=${e.op_type}>${function({tensor:e,op_type:t,is_eager:s}){return s?(0,r.qy)`<span class="eager" title=${e}
    ><span class="type clip">${t}</span><span class="place clip">${e.slice(t.length)}</span></span
  >`:m.R(e)}(e)}</button>
        </th>
        <td class="role">${g.b(e.role)}</td>
        ${t.size>1?(0,r.qy)`<td title=${e.device}>${t.get(e.device)}</td>`:r.s6}
        <td title=${a.fU(e.wall_time)}>
          ${l.oK(e)}
          <span class="muted ${e.training_step===null?``:`clock`}">${a.ei(e.wall_time)}</span>
        </td>
        ${o.map(t=>(0,r.qy)`<td class=${e[t]?t:`muted`}>${a.B4(e[t])}</td>`)}
      </tr>`)}
        </tbody>
      </table>
    </div>`}renderHeading(e){let t=e===this.query.sort,s=t?1-this.query.descending:Number(y.some(t=>t===e)),i=this.query.descending?`descending`:`ascending`;return(0,r.qy)`<th scope="col" class="by-${e}" aria-sort=${t?i:`none`}>
      <button @click=${()=>this.change({"alerts.sort":(s?`-`:``)+e})}>
        ${w[e]}${t?f.K(this.query.descending?n._Sc:n.zrC):r.s6}
      </button>
    </th>`}static{this.styles=[d.ir,d.EB,d.CJ,g.N,r.AH`
      .eager {
        display: flex;
        min-width: 0;
      }
      .type {
        flex: none;
        max-width: 100%;
      }
      .place {
        white-space: pre;
      }
      .tensor {
        flex: 1 1 100px;
        width: 0;
      }
      .total {
        padding: 0 4px;
        font-size: 12px;
      }
      .body {
        flex: 1;
        overflow: hidden auto;
        scroll-padding-top: 28px;
      }
      table {
        width: 100%;
        border-spacing: 0;
        white-space: nowrap;
      }
      caption {
        padding: 6px 12px;
        caption-side: bottom;
        font-size: 12px;
        text-align: left;
      }
      th,
      td {
        height: 28px;
        padding: 0 12px 0 0;
        font-weight: 400;
        text-align: left;
      }
      th:first-child {
        width: 100%;
        max-width: 0;
        padding-left: 12px;
      }
      th button {
        display: flex;
        align-items: center;
        gap: 0 6px;
        width: 100%;
        height: 26px;
      }
      thead th {
        position: sticky;
        top: 0;
        border-bottom: 1px solid var(--border);
        background: var(--surface);
        color: var(--muted);
        font-size: 12px;
        font-weight: 500;
      }
      thead button {
        gap: 0;
      }
      thead th:not([aria-sort='none']) {
        color: var(--text);
      }
      td {
        font-size: 12px;
        font-variant-numeric: tabular-nums;
      }
      td:not([title], .role) {
        min-width: 52px;
        text-align: right;
      }
      .by-first ~ th button {
        justify-content: flex-end;
      }
      tbody tr {
        cursor: pointer;
      }
      tbody tr:hover {
        background: var(--hover);
      }
      tbody tr[aria-current='true'] {
        background: var(--selected);
        box-shadow: inset 3px 0 var(--accent);
      }
      .nan,
      .events {
        color: var(--nan);
      }
      .neg_inf {
        color: var(--neg_inf);
      }
      .pos_inf {
        color: var(--pos_inf);
      }
      .clock {
        margin-left: 4px;
      }
      @container (width < 640px) {
        .clock {
          display: none;
        }
      }
      @container (width < 520px) {
        th,
        td {
          padding-right: 6px;
        }
        td:not([title], .role) {
          min-width: 0;
        }
      }
    `]}};x=v([i.EM(`tfdbg-alert-table`)],x)},7546(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(5550),a=s(6826),l=s(4329),c=s(591),d=s(9716),h=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let p=class extends o.Y{render(){let{store:e}=this,{overview:t,run:s,against:i}=e,o=t?.runs.filter(e=>e!==s&&e.state!==`failed`)??[];return o.length?(0,r.qy)`<tfdbg-menu label="Runs to compare with" .items=${()=>o.map(t=>d.nb(t,t===i,()=>e.compareWith(t.name)))}>
        ${l.K(n.cIB)}<span class=${i?`muted`:``}>Compare with</span>
        ${i?c.R(i.title,`name`):r.s6}
      </tfdbg-menu>
      ${i?l.g(n.hyP,`Stop comparing`,()=>e.compareWith(void 0)):r.s6}`:r.s6}static{this.styles=[a.ir,d.ZJ,r.AH`
      :host {
        display: flex;
        align-items: center;
        gap: 2px;
        max-width: 28%;
        white-space: nowrap;
      }
      tfdbg-menu::part(opener) {
        gap: 6px;
      }
      .name {
        color: var(--other-run);
      }
    `]}};p=h([i.EM(`tfdbg-compare-picker`)],p)},1946(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(3561),a=s(6413),l=/*#__PURE__*/s(5461),c=s(5550),d=s(3725),h=s(6826),p=s(4329),u=s(591),f=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let g=class extends c.Y{render(){let{compared:e,comparisonError:t,run:s,against:i}=this.store,c=e?.comparison,d=[`A (${i?.title??``})`,`B (${s?.title??``})`],h=c?.same??null,f=!c&&!t,g=f?n.MoT:h===null?n.wRd:h?n.NqN:n.rnf;return(0,r.qy)`<section
      aria-label="Comparison"
      aria-busy=${f}
      style="--status: var(--${h===!1?`caution`:`muted`})"
    >
      ${p.K(g)}
      <div class="story">
        <h1 aria-live="polite">${u.C(c?.summary??t?.message??`Comparing the runs…`)}</h1>
        ${c?.first?this.renderDifference(c.first,d):r.s6}
        ${c?.later?(0,r.qy)`<p>${function(e){let t=[e.step!==null&&`in step ${o.B4(e.step)}`,o.j$(e)].filter(Boolean).join(`, at `);return(0,r.qy)`<strong>Later${t&&`, ${t}`}:</strong> ${u.C(e.explanation)}`}(c.later)}</p>`:r.s6}
        ${c?.notes.length?(0,r.qy)`<p class="fineness muted">${u.C(c.notes.join(` `))}</p>`:r.s6}
      </div>
      ${c&&function({sources:e,only_in_a:t,only_in_b:s,trends:n},[i,c]){let d=[...e.map(y),w(s,c),w(t,i),n.length?v(`How they went on`,(0,r.qy)`<ul>
            ${n.map(e=>function({subject:e,a:t,b,step:s},n){let i=e=>e.map(e=>e===null?`NaN or Inf`:l.Fl(e,3)).join(` → `),c=s===null?``:`, far apart from step ${o.B4(s)}`;return(0,r.qy)`<li>${a.l2(e)}: ${i(b)}, and in ${n} ${i(t)}${c}</li>`}(e,i))}
          </ul>`):r.s6];return d.every(e=>e===r.s6)?r.s6:(0,r.qy)`<div class="fix" role="group" tabindex="0" aria-labelledby="changes">
    <h2 id="changes" class="label">From ${i} to ${c}</h2>
    ${d}
  </div>`}(c,d)}
    </section>`}renderDifference(e,[t,s]){let{store:n}=this,i=o.j$(e);return(0,r.qy)`
      <p>${u.C(e.explanation)}</p>
      <p class="where muted">
        ${i?(0,r.qy)`<button class="location mono" title=${e.file??``} @click=${()=>n.compareWith(n.against?.name)}>${i}</button>`:r.s6}
        <strong>${e.op_type}</strong>${u.R(e.variable??e.layer??``)}
        <span class="tag">${s}: ${m(e.b)}</span>
        <span class="tag other">${t}: ${m(e.a)}</span>
      </p>
    `}static{this.styles=[h.ir,d.X,r.AH`
      .where {
        flex-wrap: wrap;
        row-gap: 4px;
      }
      .tag {
        color: var(--text);
      }
      .tag.other {
        color: var(--other-run);
      }
      h2.label {
        letter-spacing: 0;
        text-transform: none;
      }
      .fineness,
      .fix {
        font-size: 12px;
      }
      .fix {
        gap: 2px;
        max-height: 184px;
        overflow: auto;
      }
      summary {
        display: flex;
        align-items: center;
        gap: 2px;
        margin-left: -4px;
      }
      details[open] > summary .icon {
        rotate: 90deg;
      }
      details > :not(summary) {
        margin: 2px 0 4px 14px;
      }
      .diff > * {
        display: block;
        padding: 0 6px 0 20px;
        text-decoration: none;
        text-indent: -14px;
        white-space: pre-wrap;
      }
      del {
        background: color-mix(in srgb, var(--bad) 12%, var(--surface));
      }
      ins {
        background: color-mix(in srgb, var(--good) 16%, var(--surface));
      }
    `]}};g=f([i.EM(`tfdbg-comparison-banner`)],g);function m({magnitude:e,finite:t,dtype:s}){let n=t?e===null?`not measured`:l.Fl(e):`NaN or Inf`;return s?`${n} in ${s}`:n}function v(e,t,s=!1){return(0,r.qy)`<details ?open=${s}>
    <summary>${p.K(n.mI8)}${e}</summary>
    ${t}
  </details>`}function y({file_b:e,diff:t}){let s=t.map(e=>e.startsWith(`-`)?(0,r.qy)`<del>${e}</del>`:e.startsWith(`+`)?(0,r.qy)`<ins>${e}</ins>`:r.s6);return v(`Changes in ${o.Fl(e)}`,(0,r.qy)`<div class="diff mono">${s}</div>`,!0)}function w(e,t){if(!e.length)return r.s6;let s=e.reduce((e,{count:t})=>e+t,0),n=e.map(e=>(0,r.qy)`<li>
        ${e.op_type} ×${o.B4(e.count)} <span class="mono muted">${o.j$(e)}</span>
      </li>`);return v(`${o.pq(s,`op`)} only in ${t}`,(0,r.qy)`<ul>
      ${n}
    </ul>`)}},4237(e,t,s){s.d(t,{X:()=>l});var n=/*#__PURE__*/s(5185),r=s(6161),i=s(5707),o=s(5550);s(1312);var a=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let l=class extends r.WF{render(){return(0,r.qy)`<tfdbg-page-layout></tfdbg-page-layout>`}static{this.styles=r.AH`
    :host {
      display: block;
      height: 100vh;
    }
  `}};a([(0,n.G)({context:o.H})],l.prototype,`store`,void 0),l=a([i.EM(`tfdbg-debugger-page`)],l)},9969(e,t,s){var n=s(6161),r=s(5707),i=/*#__PURE__*/s(1926),o=/*#__PURE__*/s(1681),a=s(5248),l=/*#__PURE__*/s(783),c=s(3561),d=/*#__PURE__*/s(3100),h=s(8881),p=s(5550),u=s(6826),f=s(2640),g=s(7115),m=/*#__PURE__*/s(6536),v=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let y=class extends p.Y{constructor(){super(...arguments),this.offset=0,this.size=new d.M(this),this.page=this.resource(a.FH.rows),this.selectedRow=this.resource(a.FH.rowOf),this.window=new m.e(0,0),this.agreedScrollTop=0,this.drawnTrackPx=0}enter(){this.scroller?.focus();if(!this.cursor?.listed&&this.window.rowCount)this.selectRow(Math.min(this.cursor?.row??0,this.window.rowCount-1))}get filterKey(){return JSON.stringify(this.store.filter)}get pages(){let e=e=>h._i.every(t=>e?.[t]===this.store.filter[t]);return[e(this.page.latestParams)?this.page.latest:void 0,e(this.selectedRow.latestParams)?this.selectedRow.latest?.around:void 0].filter(e=>e!==void 0)}willUpdate(){let{filter:e,selectedRef:t,run:s}=this.store,n=Math.max(0,this.size.height-26);if(!n)return;this.ask(this.selectedRow,t===void 0?void 0:{...e,ref:t,reach:Math.ceil(n/28/2)+2});let r=this.selectedRow.current,i=this.filterKey===`{}`?c.Cj(s):(r?.around??this.pages[0])?.total??this.window.rowCount;this.window=new m.e(i,n);let o=`${t??``} ${this.filterKey}`;if(r&&this.revealed!==o)this.revealed=o,this.cursor=r,this.offset=this.window.offsetShowing(r.row,this.offset);this.offset=this.window.clampOffset(this.offset);if(t!==void 0&&!r&&!this.selectedRow.error&&this.revealed!==o)return;let{begin:a,end:l}=this.window.visibleRows(this.offset),d=r&&r.around.begin<=a&&l<=r.around.begin+r.around.rows.length;this.ask(this.page,d?void 0:{...e,...this.window.rowsToFetch(this.offset)})}get error(){return this.selectedRow.current?this.page.error:this.selectedRow.error??this.page.error}get isBusy(){return!this.selectedRow.current&&!this.page.current}render(){let{rowCount:e,trackPx:t,heightPx:s}=this.window;if(this.error instanceof a.fk)return(0,n.qy)`<p class="message" role="status">${this.error.message}</p>`;if(!e)return(0,n.qy)`<p class="message" role="status"><span>${this.whyEmpty()}</span></p>`;let{begin:r,end:l}=this.window.visibleRows(this.offset),d=this.cursor?.listed&&this.cursor.row>=r&&this.cursor.row<l?this.cursor.row:void 0,h=c.Cj(this.store.run);return(0,n.qy)`
      <div
        class="scroller"
        role="listbox"
        tabindex="0"
        aria-label="Events"
        aria-busy=${this.isBusy}
        aria-activedescendant=${d===void 0?n.s6:`row-${d}`}
        @scroll=${this.onScroll}
        @wheel=${this.onWheel}
        @keydown=${this.onKeyDown}
      >
        <div style="height: ${t}px">
          <div class="sight" style="height: ${Math.min(t,s)}px">
            <div style="translate: 0 ${r*28-this.offset}px">
              ${(0,i.T)((0,o.y)(r,l),e=>this.renderRow(e))}
            </div>
          </div>
        </div>
      </div>
      <footer class="muted">
        <label>
          Row
          <input
            inputmode="numeric"
            aria-label="Go to row"
            placeholder=${this.cursor?.listed?c.B4(this.cursor.row+1):`#`}
            style="width: calc(${c.B4(e).length}ch + 14px)"
            @keydown=${this.onRowKey}
          />
        </label>
        <span role="status" class="clip">
          of
          ${c.B4(e)}${e<h?` that match, among ${c.B4(h)} events`:``}${c.P$(this.store.run)}
        </span>
      </footer>
    `}whyEmpty(){let{run:e,filter:t}=this.store;return this.isBusy?this.error?.message??``:t.bad&&e?.modes.every(e=>e===`NO_TENSOR`||e===`SHAPE`)?(0,n.qy)`No values were recorded, so no event is known to hold NaN or Inf. ${f.ZR}`:t.step&&e?.windowed?(0,n.qy)`No event matches. <code>tfdbg.record</code> keeps the first steps, the last, and those around a new
        NaN or Inf. <code>tfdbg.enable_dump_debug_info</code> can keep them all.`:`No event matches${e?c.wv(e):``}.`}rowAt(e){return this.pages.map(t=>t.rows[e-t.begin]).find(Boolean)}renderRow(e){let t=this.rowAt(e);return(0,n.qy)`
      <div
        id="row-${e}"
        class="row"
        role="option"
        aria-selected=${t!==void 0&&t.event.ref===this.store.selectedRef}
        aria-posinset=${e+1}
        aria-setsize=${this.window.rowCount}
        @click=${()=>this.selectRow(e,t)}
      >
        ${t?g.N(t):(0,n.qy)`<span class="muted clip">${this.error?.message??`…`}</span>`}
      </div>
    `}updated(){let{scroller:e}=this;if(!e)this.agreedScrollTop=0;let t=this.window.trackPx<this.drawnTrackPx;this.drawnTrackPx=this.window.trackPx;if(!e||e.scrollTop!==this.agreedScrollTop&&!t)return;let s=this.window.scrollTopAt(this.offset);if(Math.abs(e.scrollTop-s)>=1)e.scrollTop=s;this.agreedScrollTop=e.scrollTop}selectRow(e,t=this.rowAt(e)){let{store:s}=this,n=e=>e&&s.select(e.event.ref,`events`);this.cursor={row:e,listed:!0},this.offset=this.window.offsetShowing(e,this.offset);if(t)n(t);else{let t={...s.filter,begin:e,end:e+1};s.seek((e,s)=>a.FH.rows({run:e,...t},s),({rows:e})=>n(e[0]))}}onScroll({target:e}){let{scrollTop:t}=e;if(t===this.agreedScrollTop)return;this.agreedScrollTop=t,this.offset=this.window.offsetAt(t)}onWheel(e){if(!this.window.isScaled||e.ctrlKey)return;e.preventDefault(),this.offset+=e.deltaY*(e.deltaMode===WheelEvent.DOM_DELTA_PIXEL?1:28)}onKeyDown(e){let t=Math.max(1,Math.floor(this.window.heightPx/28)-1),s={ArrowUp:-1,ArrowDown:1,PageUp:-t,PageDown:t,Home:-1/0,End:1/0}[e.key];if(s===void 0)return;e.preventDefault();let{row:n,listed:r}=this.cursor??{row:this.window.visibleRows(this.offset).begin,listed:!1};this.selectRow(l.q(n+s-(r||s<0?0:1),0,this.window.rowCount-1))}onRowKey(e){let t=e.target,s=t.value.replace(/\D/g,``);if(e.key!==`Enter`||!s)return;this.selectRow(l.q(Number(s)-1,0,this.window.rowCount-1)),t.value=``,this.scroller?.focus()}static{this.styles=[u.ir,u.bH,u.EB,g.T,n.AH`
      :host {
        display: grid;
        grid-template: minmax(0, 1fr) auto / minmax(0, 1fr);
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
      }
      footer {
        display: flex;
        align-items: center;
        gap: 6px;
        height: ${26}px;
        padding: 0 12px;
        border-top: 1px solid var(--border);
        font-size: 12px;
        white-space: nowrap;
      }
      footer input {
        height: 20px;
        margin-left: 2px;
        padding: 0 4px;
        color: var(--text);
        text-align: right;
      }
    `]}};v([(0,r.wk)()],y.prototype,`offset`,void 0),v([(0,r.P)(`.scroller`)],y.prototype,`scroller`,void 0),y=v([r.EM(`tfdbg-event-list`)],y)},7713(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(5248),a=s(5550),l=s(6826),c=s(565),d=s(4329);s(9969);var h=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let p=[[`:trace`,`All graph traces`],[`:execution`,`All eager ops and calls`]],u=class extends a.Y{constructor(){super(...arguments),this.facets=this.resource(o.FH.facets)}willUpdate(){this.ask(this.facets,{})}render(){let{store:e}=this,{text:t=``,type:s=``,step:i=``,device:o=``,line:a=``,kind:l=``,bad:h}=e.filter,u=this.facets.latest?.op_types??[],f=this.facets.latest?.devices.map(({name:e,title:t})=>[e,t])??[],g=t=>s=>e.setFilter({[t]:s}),m=[...!!(e.run?.traces&&e.run.executions)?p:[],...u.map(e=>[e,e])];return(0,r.qy)`
      <div class="bar" role="search" aria-label="Filters" @keydown=${this.onKeyDown}>
        ${c.M8(`text`,`Op name, type or regex`,`Name or regex`,t,g(`text`))}
        <button class="chip" aria-pressed=${Boolean(h)} @click=${()=>g(`bad`)(h?``:`1`)}>
          NaN or Inf only
        </button>
        ${c.M8(`step`,`Step, or a range such as 10-20`,`Step`,i,g(`step`))}
        ${c.M8(`line`,`Source line, such as train.py:41`,`File:line`,a,g(`line`))}
        ${c.cM(`Op type`,`Any type`,m,s||l&&`:${l}`,t=>e.setFilter(t.startsWith(`:`)?{type:``,kind:t.slice(1)}:{type:t,kind:``}))}
        ${f.length||o?c.cM(`Device`,`Any device`,f,o,g(`device`)):r.s6}
        ${Object.keys(e.filter).length?d.g(n.hyP,`Clear the filters`,()=>this.clear()):r.s6}
      </div>
      <tfdbg-event-list></tfdbg-event-list>
    `}updated(){if(this.store.take(`search`))this.renderRoot.querySelector(`input`)?.select()}clear(){this.renderRoot.querySelector(`input`)?.focus(),this.store.showEvents({})}onKeyDown(e){if(!(e.target instanceof HTMLInputElement)||![`Enter`,`ArrowDown`].includes(e.key))return;e.preventDefault(),this.renderRoot.querySelector(`tfdbg-event-list`)?.enter()}static{this.styles=[l.ir,l.EB,l.CJ,r.AH`
      .text {
        flex: 4 1 110px;
      }
      .step {
        flex: 1 1 56px;
        max-width: 110px;
      }
      .line {
        flex: 2 1 80px;
        max-width: 180px;
      }
      input,
      select {
        width: 0;
      }
      select {
        flex: 1 1 84px;
        max-width: 180px;
      }
      tfdbg-event-list {
        flex: 1;
        min-height: 0;
      }
    `]}};u=h([i.EM(`tfdbg-events-view`)],u)},725(e,t,s){var n=s(6161),r=s(5707),i=s(3561),o=s(5952),a=s(5550),l=s(6826),c=/*#__PURE__*/s(2528);s(2608);var d=s(591),h=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let p=class extends a.Y{render(){let{finding:e}=this.store;return e?(0,n.qy)`
      <ol aria-label="Path of the finding" @keydown=${c.U({activate:!0})}>
        ${e.path.map(e=>this.renderStep(e))}
      </ol>
    `:n.s6}renderStep(e){let{ref:t,health:s,remark:r}=e,a=s&&o.AR(s).find(o.e2),l=i.j$(e);return(0,n.qy)`<li>
      <button class="row" aria-current=${t===this.store.selectedRef} @click=${()=>this.store.select(t,`path`)}>
        <span class="dot" style=${a?`background: var(--${a.kind}); border: 0`:n.s6}></span>
        <span class="text">
          <span class="line">
            <strong class="clip">${i.aw(e)}</strong>
            ${r?(0,n.qy)`<span class="tag clip" title=${r}>${r}</span>`:n.s6}
          </span>
          <span class="line where muted">
            ${l?d.R(l,`location mono`):n.s6} ${d.R(i.di(e),`name`)}
          </span>
        </span>
        <tfdbg-health-pill .health=${s}></tfdbg-health-pill>
      </button>
    </li>`}updated(){if(this.revealedRef===this.store.selectedRef)return;this.revealedRef=this.store.selectedRef;let e=this.renderRoot.querySelector(`[aria-current=true]`);if(e)this.scrollTop=Math.min(e.offsetTop,Math.max(this.scrollTop,e.offsetTop+e.offsetHeight-this.clientHeight))}static{this.styles=[l.ir,l.bH,n.AH`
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
    `]}};p=h([r.EM(`tfdbg-finding-path`)],p)},6536(e,t,s){s.d(t,{e:()=>r});var n=/*#__PURE__*/s(783);class r{constructor(e,t){this.rowCount=e,this.heightPx=t,this.trackPx=Math.min(e*28,4e6),this.isScaled=this.trackPx<e*28,this.maxOffset=Math.max(0,e*28-t)}clampOffset(e){return n.q(e,0,this.maxOffset)}offsetAt(e){let t=this.trackPx-this.heightPx;return e>0&&e>t-1?this.maxOffset:this.clampOffset(Math.round(this.isScaled?e/t*this.maxOffset:e))}scrollTopAt(e){return this.isScaled?e/this.maxOffset*(this.trackPx-this.heightPx):e}visibleRows(e){return{begin:Math.floor(e/28),end:Math.min(this.rowCount,Math.ceil((e+this.heightPx)/28))}}rowsToFetch(e){let{begin:t,end:s}=this.visibleRows(e);return{begin:Math.max(0,Math.floor(t/16)-1)*16,end:(Math.ceil(s/16)+1)*16}}offsetShowing(e,t){let s=e*28,r=n.q(t,s+28-this.heightPx,s);return Math.abs(r-t)<=56?this.clampOffset(r):this.clampOffset((e-Math.floor(this.heightPx/28/2))*28)}}},8969(e,t,s){s.d(t,{l:()=>y});var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(3561),a=s(6413),l=/*#__PURE__*/s(5461),c=s(502),d=s(5550),h=s(6826),p=/*#__PURE__*/s(2528),u=s(4329),f=s(591),g=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let m=12;function v({diagnosis:e,finding:t,symptom:s,overview:n}){return[...e?.verdict===`unknown`&&!t&&!s?[]:e?.notes??[],...n?.notes??[]]}function y(e){let{findings:t=[],symptoms:s=[]}=e.diagnosis??{};return t.length+s.length>0||v(e).length>0}let w=class extends d.Y{render(){let{diagnosis:e,diagnosedRun:t,finding:s}=this.store,i=e?.findings.filter(e=>e.harmful)??[],a=e?.findings.filter(e=>!e.harmful)??[],c=v(this.store),d=e?.symptoms??[],h=e?.verdict===`harmless`&&t?.state===`ready`&&!d.length,g=d.length&&!i.length?o.pq(d.length,`symptom`):`${o.B4(i.length)} harmful`,y=d.length?`${o.B4(a.length)} that reached no result`:o.pq(a.length,`harmless finding`);return(0,r.qy)`
      <header>
        <h2>Findings</h2>
        ${t&&(i.length||d.length||e?.verdict!==`unknown`)?(0,r.qy)`<span class="muted">${g}${o.wv(t)}</span>`:r.s6}
      </header>
      <div class="body" @keydown=${p.U({activate:!0})}>
        <ul aria-label="Harmful findings">
          ${i.map(e=>this.renderFinding(e))}
        </ul>
        ${d.length&&i.length?(0,r.qy)`<h3 class="row muted">Symptoms before the NaN</h3>`:r.s6}
        ${d.length?(0,r.qy)`<ul aria-label="Symptoms">
                ${d.map(e=>this.renderSymptom(e))}
              </ul>`:r.s6}
        ${a.length?(0,r.qy)`<details ?open=${h||s?.harmful===!1}>
                <summary class="row">${u.K(n.mI8)} ${y}</summary>
                <ul aria-label="Harmless findings">
                  ${a.map(e=>this.renderFinding(e))}
                </ul>
              </details>`:r.s6}
        ${s?.growth?function(e,t){let s=t.training_step===null?e.step:e.training_step,{tensor:n,file:i,magnitude_before:a,magnitude_after:c}=e,d=o.j$(e);return(0,r.qy)`<section aria-labelledby="growth">
    <h3 id="growth" class="muted">Where the growth began</h3>
    <dl>
      <dt>In</dt>
      <dd>${n}</dd>
      ${d&&!n.endsWith(d)?(0,r.qy)`<dt>Line</dt>
              <dd class="mono" title=${i??``}>${d}</dd>`:r.s6}
      ${s===null?r.s6:(0,r.qy)`<dt>Step</dt>
              <dd>${o.B4(s)}</dd>`}
      <dt>Size</dt>
      <dd title="Its largest absolute value in that step, and in the last step before the overflow">
        ${l.Fl(a,3)} → ${l.Fl(c,3)}
      </dd>
    </dl>
  </section>`}(s.growth,s):r.s6}
        ${function(e){return e.length?(0,r.qy)`<section aria-labelledby="files">
    <h3 id="files" class="muted">Saved by the guard, in the run’s folder</h3>
    ${e.map(e=>(0,r.qy)`<p class="mono">${e}</p>`)}
  </section>`:r.s6}(this.store.diagnosis?.files??[])}
        ${c.length?(0,r.qy)`<section aria-labelledby="notes">
                <h3 id="notes" class="muted">Notes</h3>
                ${c.map(e=>(0,r.qy)`<p>${f.C(e)}</p>`)}
              </section>`:r.s6}
        ${s?.variables.length?function(e){let t=e.variables,s=e=>(0,r.qy)`<ul class="variables">
      ${e.map(e=>(0,r.qy)`<li>${f.R(e,`mono`)}</li>`)}
    </ul>`,i=t.slice(m);return(0,r.qy)`<section aria-label="Spoiled variables">
    <h3 class="muted">${o.Aj(e)} spoiled ${o.pq(t.length,`variable`)}</h3>
    ${s(t.slice(0,m))}
    ${i.length?(0,r.qy)`<details>
            <summary class="row">${u.K(n.mI8)} ${o.B4(i.length)} more</summary>
            ${s(i)}
          </details>`:r.s6}
  </section>`}(s):r.s6}
      </div>
    `}renderSymptom(e){let{store:t}=this,s=o.j$(e);return(0,r.qy)`<li>
      <button
        class="row finding"
        aria-current=${e===t.symptom&&!t.against}
        @click=${()=>t.selectSymptom(e)}
      >
        <span class="line symptom">${u.K(n.Znq)}<strong>${c.CT(e)}</strong></span>
        ${e.layer?f.R(e.layer):r.s6}
        <span class="line wraps muted">
          ${s?f.R(s,`mono`):r.s6}<span>${c.Jt(e)}</span>
        </span>
        <span class="reason printed">${f.C(e.explanation)} ${f.C(e.suggestion)}</span>
      </button>
    </li>`}renderFinding(e){let t=o.j$(e),s=a.QA(e),n=a.dE(e);return(0,r.qy)`<li>
      <button
        class="row finding"
        aria-current=${e===this.store.finding&&!this.store.symptom&&!this.store.against}
        @click=${()=>this.store.selectFinding(e)}
      >
        <span class="line">
          <strong class="clip">${o.Aj(e)}</strong>
          ${e.certain?r.s6:(0,r.qy)`<span class="tag">not certain</span>`}
          <span class="count muted" title="It happened ${o.pq(e.count,`time`)}${o.P$(this.store.run)}"
            >×${o.B4(e.count)}</span
          >
        </span>
        <span class="cause">${e.cause.replaceAll(`_`,` `)}${e.worker&&`, on ${e.worker}`}</span>
        <span class="line wraps muted">
          ${t?f.R(t,`mono`):r.s6} ${s?(0,r.qy)`<span>${s}</span>`:r.s6}
        </span>
        ${n?(0,r.qy)`<span class="reason muted">${n}</span>`:r.s6}
        ${e.harmful?r.s6:(0,r.qy)`<span class="reason muted">${f.C(e.consequence)}</span>`}
      </button>
    </li>`}static{this.styles=[h.ir,h.d2,h.bH,r.AH`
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
      .symptom {
        align-items: center;
        gap: 4px;
      }
      .symptom .icon {
        color: var(--caution);
      }
      /* On a screen, a click brings it into the banner. */
      @media screen {
        .printed {
          display: none;
        }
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
    `]}};w=g([i.EM(`tfdbg-findings-list`)],w)},1008(e,t,s){var n=s(6161),r=s(5707),i=/*#__PURE__*/s(783),o=s(3561),a=s(5952),l=/*#__PURE__*/s(3100),c=s(6826);s(2608);var d=s(591),h=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let[p,u,f]=[.2,.85,2],g={gradient:`its gradient`,leap:`later`},m=class extends n.WF{constructor(){super(...arguments),this.camera={x:0,y:0,scale:1},this.size=new l.M(this),this.hadFocus=!1}zoomBy(e){this.camera={...this.camera,scale:i.q(this.camera.scale*e,p,f)}}showAll(e=p){let{width:t,height:s}=this.layout,n=i.q(Math.min(this.size.width/t,this.size.height/s),e,1),r=this.selected?.id??this.graph.centre,o=this.graph.edges.find(({start:e,kind:t})=>e===r&&t===`gradient`)?.end??r,[a={x:0,y:0},l=a]=[this.layout.nodes.get(r),this.layout.nodes.get(o)],c={x:(a.x+l.x)/2,y:(a.y+l.y)/2},d=(e,t,s)=>t<=2*s?t/2:i.q(e,s,t-s),[h,u]=[this.size.width/2/n,this.size.height/2/n];this.camera={x:d(c.x,t,h),y:d(c.y,s,u),scale:n}}willUpdate(e){this.hadFocus=this.matches(`:focus-within`);let t=`${this.graph.centre} ${this.size.width} ${this.size.height}`,s=this.anchorId??this.graph.centre,[n,r]=[e.get(`layout`)?.nodes.get(s),this.layout.nodes.get(s)];if(t!==this.framed)this.framed=t,this.showAll(u),this.bringIntoSight(this.selected?.id);else if(n&&r)this.camera={...this.camera,x:this.camera.x+r.x-n.x,y:this.camera.y+r.y-n.y};else if(e.has(`selected`))this.bringIntoSight(this.selected?.id)}render(){let{camera:e,layout:t,graph:s,size:r}=this,[i,o]=[r.width/2-e.x*e.scale,r.height/2-e.y*e.scale],a=t.edges.map(({start:e,end:s,points:r,kind:i,on_path:o})=>{let[a,l]=[t.nodes.get(e),t.nodes.get(s)],c=a&&l&&a.y<l.y?[{x:a.x,y:a.y+23},{x:l.x,y:l.y-23-4}]:[],d=r.slice(1,-1).filter((e,t,s)=>s.length>1&&t%2),h=o||i===`gradient`?`on-path`:`plain`,p=function(e){let t=e.slice(1).map(({x,y},t)=>{let s=e[t]??{x,y};return`C${s.x} ${(s.y+y)/2} ${x} ${(s.y+y)/2} ${x} ${y}`});return`M${e[0]?.x??0} ${e[0]?.y??0}${t.join(``)}`}(c[0]&&c[1]?[c[0],...d,c[1]]:r),u=r[r.length>>1];return(0,n.JW)`<path class="edge ${h} ${i}" d=${p} marker-end="url(#${h})"></path>
        ${i!==`wire`&&u?(0,n.JW)`<text x=${u.x+8} y=${u.y}>${g[i]}</text>`:n.s6}`}),l=e=>(0,n.JW)`<marker id=${e} markerUnits="userSpaceOnUse" markerWidth="8" markerHeight="8" refX="3" refY="4" orient="auto">
        <path class=${e} d="M0 0 7 4 0 8z"></path>
      </marker>`;return(0,n.qy)`<div
      class="stage"
      role="group"
      aria-label="Graph around the selected op"
      @pointerdown=${this.onPointerDown}
      @pointermove=${this.onPointerMove}
      @lostpointercapture=${()=>this.drag=void 0}
      @wheel=${this.onWheel}
      @keydown=${this.onKeyDown}
    >
      <div class="sheet" style="transform: translate(${Math.round(i)}px, ${Math.round(o)}px) scale(${e.scale})">
        <svg width=${t.width} height=${t.height} aria-hidden="true">
          <defs>${l(`plain`)}${l(`on-path`)}</defs>
          ${a}
        </svg>
        ${s.nodes.map(e=>this.renderNode(e))}
      </div>
    </div>`}renderNode(e){let{x,y}=this.layout.nodes.get(e.id)??{x:0,y:0},{ref:t,op_type:s,health:r,remark:i}=e.link,l=r&&a.AR(r).find(a.e2),c=e.id===this.selected?.id,h=e.graph_name!==null&&e.graph_name!==this.selected?.graph_name,p=o.di(e.link)+(e.slot===null?``:`:${e.slot}`),u=(0,n.qy)`
      <span class="line">
        <strong class="clip">${e.backward?(0,n.qy)`<span title="Gradient">∇ </span>`:n.s6}${s}</strong>
        ${d.R(p||(h?`in ${e.graph_name??``}`:``),`name muted`)}
        ${e.on_path?(0,n.qy)`<span class="unseen">on the path of the finding</span>`:n.s6}
      </span>
      <span class="line">
        ${r?(0,n.qy)`<tfdbg-health-pill .health=${r}></tfdbg-health-pill>`:(0,n.qy)`<span class="muted clip">${i}</span>`}
        <span class="type mono muted clip">${r&&a.xr(r)}</span>
      </span>
    `,f=`${e.on_path?`on-path`:``} ${r?``:`ghost`} ${h?`elsewhere`:``}`,g=`left: ${x-98}px; top: ${y-23}px`;return(0,n.qy)`<div class="node ${f}" style="${g}; ${l?`--outline: var(--${l.kind})`:``}">
      ${t===null?(0,n.qy)`<div class="box">${u}</div>`:(0,n.qy)`<button
              class="box"
              title=${h?`In ${e.graph_name??``}`:n.s6}
              aria-current=${c}
              tabindex=${e.id===(this.selected?.id??this.graph.centre)?0:-1}
              @click=${()=>this.onSelect(t)}
            >
              ${u}
            </button>`}
      ${this.renderOpener(e,`inputs`)} ${this.renderOpener(e,`consumers`)}
    </div>`}renderOpener(e,t){let[s,r]=[e[`hidden_${t}`],e[`opens_${t}`]];if(!s)return n.s6;let i=`${o.pq(s,`more ${t.slice(0,-1)}`)} of ${e.link.op_type??`this op`}`,a=r?`Show ${i}`:`${i} cannot be drawn. The Events view lists every op.`;return(0,n.qy)`<button
      class="opener ${t}"
      tabindex="-1"
      aria-label=${a}
      title=${a}
      aria-disabled=${!r}
      @click=${()=>this.open(e,t)}
    >
      +${o.Nx(s)}
    </button>`}updated(e){if(this.hadFocus&&(e.has(`selected`)||e.has(`graph`)))this.selectedButton?.focus({preventScroll:!0})}open(e,t){this.anchorId=e.id;if(e[`opens_${t}`])this.onOpen(e,t)}bringIntoSight(e){let t=this.layout.nodes.get(e??``),{x,y,scale:s}=this.camera,n=(e,t)=>Math.max(0,e/2/s-t/2-16),[r,o]=[n(this.size.width,196),n(this.size.height,46)];if(t)this.camera={x:i.q(x,t.x-r,t.x+r),y:i.q(y,t.y-o,t.y+o),scale:s}}panBy(e,t){let{x,y,scale:s}=this.camera;this.camera={x:i.q(x+e/s,0,this.layout.width),y:i.q(y+t/s,0,this.layout.height),scale:s}}onPointerDown(e){if(e.button!==0||e.target.closest(`button`))return;e.currentTarget.setPointerCapture(e.pointerId),this.drag={x:e.clientX,y:e.clientY}}onPointerMove({clientX:x,clientY:y}){if(!this.drag)return;this.panBy(this.drag.x-x,this.drag.y-y),this.drag={x,y}}onWheel(e){e.preventDefault(),e.ctrlKey||e.metaKey?this.zoomBy(2**(-e.deltaY/300)):this.panBy(e.deltaX,e.deltaY)}onKeyDown(e){let{selected:t,layout:s,graph:n}=this,r=s.nodes.get(t?.id??``);if(!t||!r||!e.key.startsWith(`Arrow`)||e.altKey)return;e.preventDefault();let i={ArrowUp:`inputs`,ArrowDown:`consumers`}[e.key],o=({id:e})=>(s.nodes.get(e)?.x??0)-r.x,[a]=n.nodes.filter(a=>a.link.ref!==null&&(a=>{if(!i)return s.nodes.get(a.id)?.y===r.y&&o(a)*(e.key===`ArrowLeft`?-1:1)>0;let[l,c]=i===`inputs`?[a,t]:[t,a];return n.edges.some(({start:e,end:t})=>e===l.id&&t===c.id)})(a)).sort((e,t)=>(i?Number(t.on_path)-Number(e.on_path):0)||Math.abs(o(e))-Math.abs(o(t)));if(i&&(e.shiftKey||!a))this.open(t,i);else if(a?.link.ref)this.onSelect(a.link.ref)}static{this.styles=[c.ir,n.AH`
      :host {
        position: relative;
        display: block;
      }
      .stage {
        position: absolute;
        inset: 0;
        contain: strict;
        background: var(--inset);
        cursor: grab;
        touch-action: none;
        user-select: none;
      }
      .sheet {
        position: absolute;
        transform-origin: 0 0;
      }
      svg {
        overflow: visible;
        color: var(--positive);
      }
      svg .on-path {
        color: var(--nan);
      }
      marker path {
        fill: currentcolor;
      }
      .edge {
        fill: none;
        stroke: currentcolor;
        stroke-width: 1.25;
      }
      .edge.on-path {
        stroke-width: 3;
      }
      .edge:not(.wire) {
        stroke-dasharray: 5 3;
      }
      .edge.gradient {
        stroke-width: 1.5;
      }
      text {
        fill: var(--muted);
        font-size: 11px;
        dominant-baseline: central;
      }
      .node {
        position: absolute;
        width: ${196}px;
        height: ${46}px;
        contain: size layout;
        font-size: 12px;
        --labels-width: auto;
        --type-display: none;
        --bar-width: 32px;
      }
      .box {
        display: grid;
        align-content: center;
        grid-template-columns: minmax(0, 1fr);
        width: 100%;
        height: 100%;
        padding: 0 8px;
        border: 1px solid var(--outline, var(--finite));
        border-radius: 6px;
        background: var(--surface);
      }
      .ghost .box {
        border-style: dashed;
      }
      .elsewhere .box {
        border-radius: 16px;
        padding: 0 12px;
      }
      .on-path .box {
        border-width: 2px;
        border-color: var(--outline, var(--nan));
      }
      button.box:hover {
        background: var(--hover);
      }
      button.box[aria-current='true'] {
        background: var(--selected);
        box-shadow: 0 0 0 3px var(--accent);
      }
      .box:focus-visible {
        outline: 2px solid var(--text);
        outline-offset: 3px;
      }
      .line {
        display: flex;
        align-items: center;
        gap: 6px;
      }
      .name,
      .type {
        flex: 1 1 0;
      }
      .type {
        font-size: 10px;
        text-align: right;
      }
      .opener {
        position: absolute;
        right: 10px;
        min-width: 28px;
        padding: 0 5px;
        border: 1px solid var(--finite);
        border-radius: 8px;
        background: var(--surface);
        font-size: 11px;
        line-height: 14px;
        text-align: center;
      }
      .opener:hover {
        border-color: var(--accent);
      }
      .opener[aria-disabled='true'] {
        border-style: dotted;
        cursor: help;
      }
      .inputs {
        top: -11px;
      }
      .consumers {
        bottom: -11px;
      }
    `]}};h([(0,r.MZ)({attribute:!1})],m.prototype,`graph`,void 0),h([(0,r.MZ)({attribute:!1})],m.prototype,`layout`,void 0),h([(0,r.MZ)({attribute:!1})],m.prototype,`selected`,void 0),h([(0,r.MZ)({attribute:!1})],m.prototype,`onSelect`,void 0),h([(0,r.MZ)({attribute:!1})],m.prototype,`onOpen`,void 0),h([(0,r.wk)()],m.prototype,`camera`,void 0),h([(0,r.P)(`[aria-current=true]`)],m.prototype,`selectedButton`,void 0),m=h([r.EM(`tfdbg-graph-drawing`)],m)},5501(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(5248),a=s(3561),l=s(5550),c=s(6826),d=s(4329),h=s(591);s(1008);var p=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let u=class extends l.Y{constructor(){super(...arguments),this.graph=this.resource(o.FH.neighbourhood),this.jumps=this.resource(o.FH.jumps),this.select=e=>this.store.select(e,`graph`),this.open=({id:e},t)=>{if(this.around)this.around={...this.around,opened:[...this.around.opened,`${e}:${t}`]}}}firstUpdated(){s.e(`graph-layout`).then(()=>s(1817)).then(({layOut:e})=>this.layOut=e,()=>this.layOut=`failed`)}get selectedNode(){let{selectedRef:e}=this.store,t=this.graph.latest,s=this.graph.latestParams?.ref===e;return t?.nodes.find(({id:n,link:r})=>r.ref===e||s&&n===t.centre)}willUpdate(){let{selectedRef:e,diagnosis:t,finding:s}=this.store,n=this.selectedNode&&this.graph.latestParams?.ref===this.around?.ref;if(e!==void 0&&e!==this.around?.ref&&!n)this.around={ref:e,opened:[]};let r=s&&t?.findings.indexOf(s);this.ask(this.graph,this.around&&{ref:this.around.ref,finding:r,opened:this.around.opened.join()}),this.marked=this.selectedNode??(this.graph.current?void 0:this.marked),this.ask(this.jumps,e===void 0?void 0:{ref:e})}render(){let{latest:e,error:t}=this.graph,{layOut:s}=this;return s===`failed`?(0,r.qy)`<p class="message">The graph layout could not be loaded. Reload the page to try again.</p>`:t?(0,r.qy)`<p class="message">${t.message}</p>`:!e||!s?r.s6:(0,r.qy)`
      <div class="bar" role="group" aria-label="Jumps" tabindex="-1">
        ${this.jumps.error?(0,r.qy)`<span class="within muted">${this.jumps.error.message}</span>`:this.jumps.latest&&this.renderJumps(this.jumps.latest)}
      </div>
      <tfdbg-graph-drawing
        aria-busy=${!this.graph.current}
        .graph=${e}
        .layout=${this.layoutOf(e,s)}
        .selected=${this.marked}
        .onSelect=${this.select}
        .onOpen=${this.open}
      ></tfdbg-graph-drawing>
      <div class="camera">
        ${d.g(n.XzY,`Zoom out of the graph`,()=>this.drawing?.zoomBy(.8))}
        ${d.g(n.biz,`Zoom in on the graph`,()=>this.drawing?.zoomBy(1.25))}
        ${d.g(n.$AT,`Show all that is drawn`,()=>this.drawing?.showAll())}
        ${d.g(n.n7l,`Draw anew around the selected op`,()=>this.around=void 0)}
      </div>
    `}renderJumps(e){let{within:t,outer:s,inner:i,forward:o,gradient:l,iteration:c,iterations:p}=e,u=e=>e===null?void 0:()=>this.jumpTo(e),f=(e,t,s)=>s&&(0,r.qy)`<button class="chip" @click=${u(s.ref)}>${d.K(e)}${t} ${h.R(s.label)}</button>`;return(0,r.qy)`
      <span class="within muted">${t===null?`Outside any graph`:(0,r.qy)`In ${h.R(t,`graph`)}`}</span>
      ${f(n.EF9,`Out to`,s)} ${i.map(e=>f(n.OVK,`Into`,e))}
      ${f(n.ux0,`Forward op:`,o)} ${f(n.ux0,`Gradient:`,l)}
      ${p>1?(0,r.qy)`<span class="iterations">
              ${d.g(n.LyG,`Previous iteration`,u(e.previous_iteration))}
              <span title="Of the values of this op that were recorded in this call">
                ${a.B4(c+1)} of ${a.B4(p)}
              </span>
              ${d.g(n.mI8,`Next iteration`,u(e.next_iteration))}
            </span>`:r.s6}
    `}jumpTo(e){if(this.renderRoot.querySelector(`.chip:focus`))this.renderRoot.querySelector(`.bar`)?.focus();this.around=void 0,this.store.select(e,`graph`)}layoutOf(e,t){let s=JSON.stringify([e.nodes.map(({id:e})=>e),e.edges]);if(this.laidOut?.shape!==s)this.laidOut={shape:s,layout:t(e,196,46)};return this.laidOut.layout}static{this.styles=[c.ir,c.EB,c.CJ,r.AH`
      .bar:focus-visible {
        outline: none;
      }
      .within {
        display: flex;
        flex: 1 1 80px;
        gap: 4px;
        min-width: 0;
        padding-left: 4px;
        font-size: 12px;
        white-space: nowrap;
      }
      .graph {
        color: var(--text);
        font-weight: 500;
      }
      .chip {
        max-width: 240px;
        padding-left: 5px;
      }
      .iterations {
        display: flex;
        align-items: center;
        font-size: 12px;
      }
      tfdbg-graph-drawing {
        flex: 1;
      }
      .camera {
        position: absolute;
        right: 8px;
        bottom: 8px;
        display: flex;
        border: 1px solid var(--border);
        border-radius: 6px;
        background: var(--surface);
      }
    `]}};p([(0,i.wk)()],u.prototype,`layOut`,void 0),p([(0,i.wk)()],u.prototype,`around`,void 0),p([(0,i.P)(`tfdbg-graph-drawing`)],u.prototype,`drawing`,void 0),u=p([i.EM(`tfdbg-graph-view`)],u)},3681(e,t,s){s.d(t,{U:()=>o});var n=/*#__PURE__*/s(783),r=/*#__PURE__*/s(1984);let i=96;class o{constructor(e,t,s){this.surface=e,this.grid=t,this.columns=s,this.shades=function(e){let t=(e.match(/\w{6}/g)??[]).map(e=>[0,2,4].map(t=>parseInt(e.slice(t,t+2),16)));return Array.from({length:i},(e,s)=>{let n=s/95*(t.length-1),[r=[],o=[]]=[t[Math.floor(n)],t[Math.ceil(n)]];return`rgb(${r.map((e,t)=>Math.round(e+((o[t]??0)-e)*(n%1))).join(` `)})`})}(e.theme(t.ramp))}paintRow({own:e,other:t,marksAt:s},[n,r]){let i=t?Math.round((n+r)/2):r;this.paintSeries(e,[n,i]);if(t)this.paintSeries(t,[i,r]);let{theme:o}=this.surface;this.columns.forEach((e,t)=>{for(let r of s?.(t)??[])r===`stuck`?this.stripe(e,[n,i]):this.fill(o(`limit`),e,r===`high`?[n,n+3]:[i-3,i])})}paintSeries({peak:e,states:t},[s,n]){let{theme:i}=this.surface;this.columns.forEach((t,r)=>this.fill(this.colorOf(e[r]??null),t,[s,n])),this.columns.forEach((o,a)=>{if(!t[a])return;let{color:l,band:c}=r.L(t[a]),[d,h]=t[a]===1||e[a]===null?c:[.25,.75];this.fill(i(l),o,[s+d*(n-s),s+h*(n-s)])})}colorOf(e){if(e===null)return this.surface.theme(`hover`);let t=this.grid.shade(e);return t===`zero`?this.surface.theme(`all-zero`):this.shades[Math.round(n.q(t,0,1)*95)]??``}fill(e,[t,s],[n,r]){this.surface.context.fillStyle=e,this.surface.context.fillRect(t,n,Math.max(1,s-t),Math.max(1,r-n))}stripe([e,t],s){for(let n=Math.ceil(e/6)*6;n<t;n+=6)this.fill(this.surface.theme(`surface`),[n,n+2],s)}}},1480(e,t,s){s.d(t,{Hp:()=>p,N$:()=>a,WJ:()=>c,ag:()=>h,e:()=>d,v9:()=>l});var n=/*#__PURE__*/s(4516),r=s(6161),i=s(3561);let o=192;function a({first_step:e,last_step}){return i.rN({step:e,last_step})?.replace(`s`,`S`)??``}function l({first_step:e,last_step:t},s){return e<=(s??-1)&&(s??-1)<=t}function c(e){return new Set(e.slice(0,-1).map(({first_step:e,last_step:t})=>t-e)).size>1}class d{constructor(e,t,s){this.steps=e,this.toScale=s,this.plotPx=Math.max(1,t-o-76);let n=this.plotPx/e.length;this.lefts=e.map(({first_step:e},t)=>s?this.xOfStep(e):t*n),this.rights=e.map(({last_step:e},t)=>s?this.xOfStep(e+1):(t+1)*n)}middleOf(e){return((this.lefts[e]??0)+(this.rights[e]??0))/2}boxOf(e,t){let s=Math.max(t,(this.rights[e]??0)-(this.lefts[e]??0));return{left:this.middleOf(e)-s/2,width:s}}at(e){return e<0||e>this.plotPx||!this.steps.length?void 0:(0,n.Jj)(this.lefts,e)-1}holding(e){let t=this.steps.findIndex(t=>l(t,e));return t<0?void 0:t}nearest(e){let t=this.steps.findIndex(({last_step:t})=>t>=e);return t<0?this.steps.length-1:t}get gaps(){let e=this.steps.slice(1).map(({first_step:e},t)=>e-(this.steps[t]?.last_step??0)-1),t=e.length<4?0:Math.min(...e);return e.flatMap((e,s)=>{let[n=0,r=0]=[this.rights[s],this.lefts[s+1]],i=Math.max(r-n,2);return e>t?{left:(n+r-i)/2,width:i,before:s+1}:[]})}get labels(){let e=Math.max(1,this.plotPx/64/1.4);return(this.toScale?(0,n.Zc)(this.first,this.last,e):(0,n.Zc)(0,this.steps.length-1,e)).filter(Number.isInteger).map(e=>this.toScale?{step:e,x:this.xOfStep(e+.5)}:{step:this.steps[e]?.first_step??0,x:this.middleOf(e)})}get first(){return this.steps[0]?.first_step??0}get last(){return this.steps.at(-1)?.last_step??0}xOfStep(e){return this.plotPx*(e-this.first)/(this.last+1-this.first)}}function h(e){return e.gaps.map(({left:e,width:t})=>(0,r.qy)`<div class="gap" style="left: ${o+e}px; width: ${t}px"></div>`)}let p=r.AH`
  .gap {
    position: absolute;
    inset-block: 0 var(--gap-bottom, 0);
    background: repeating-linear-gradient(135deg, var(--border) 0 1px, var(--surface) 1px 6px);
    pointer-events: none;
  }
`},4827(e,t,s){s.d(t,{B_:()=>l,HS:()=>c,Ly:()=>d,T9:()=>f,kq:()=>g,ze:()=>u});var n=/*#__PURE__*/s(5461),r=/*#__PURE__*/s(1984),i=s(3561);let o=.3,a=.9;function l({first_steps:e,last_steps:t}){return e.map((e,s)=>({first_step:e,last_step:t[s]??e}))}function c(e,t){let{total,begin,overview,low:s,high:n}=e;return{steps:l(e),total,begin,rows:e.rows.map(e=>d(e,t)),overview,ramp:`size-ramp`,shade:e=>e===0?`zero`:(Math.log10(e)-s)/(n-s)}}function d(e,{lead:t=``,otherRun:s}){let{own:r,other:i,dead:o,saturated:l,least:c,most:d,dtype:u}=e,f=e=>{let t=r.peak[e]??0;return[Math.max(o?.[e]??0,l?.[e]??0)>=a&&`stuck`,t>=(d??1/0)&&`high`,t>0&&t<(c??0)&&`low`].filter(e=>e!==!1)};return{label:e.layer,part:e.name,own:r,other:i,summary:function({peak:e,states:t}){let s=e[e.findLastIndex((e,s)=>e!==null||t[s])];return s===void 0?``:s===null?`NaN or Inf`:n.Fl(s,3)}(r),marksAt:f,describe:e=>[h(r,e,t),p(o?.[e],`dead`),p(l?.[e],`saturated`),f(e).includes(`high`)?`near the largest ${u}`:``,f(e).includes(`low`)?`near the smallest ${u}`:``,i&&s?`in ${s}: ${h(i,e)}`:``]}}function h({peak:e,states:t},s,i=``){let[o=null,a]=[e[s],t[s]],l=a===1?`a harmless NaN or Inf`:a?r.L(a).label:``;return[o===null?``:i+n.Fl(o,5),l].filter(Boolean).join(`, and `)||`not measured`}function p(e,t){let s=Math.floor((e??0)*100);return s?`${s}% ${t}`:``}function u({layers:e}){return Math.max(3,Math.ceil(Math.max(...e.map(({growth:e})=>Math.max(...e.map(e=>e??0))))))}function f(e){return`×${n.Fl(10**Math.min(e,308),e<1?2:1)}`}function g(e){let t=u(e);return{steps:l(e),total:e.layers.length,begin:0,rows:e.layers.map(t=>function({name:e,phase:t,growth:s,states:n,growth_began:o},a){let l=n.findIndex(e=>e>1),c=o!==null&&(l<0||o<l),d=c?o:l<0?void 0:l,h=n.includes(1)?`harmless`:``;return{label:t===`backward`?`${e} ∇`:t===`update`?`${e}, update`:e,own:{peak:s,states:n},summary:d===void 0?h:`${c?`rose`:`bad`} at ${i.B4(a[d]??0)}`,telling:d,describe:e=>{let[t=null,i]=[s[e],n[e]];return[t===null?``:f(t),i?r.L(i).label:``]}}}(t,e.first_steps)),overview:[],ramp:`growth-ramp`,shade:e=>Math.sqrt(Math.max(0,e-o)/t)}}},4043(e,t,s){var n=s(6161),r=s(5707),i=s(4306),o=s(5248),a=s(502),l=s(5550),c=s(6826),d=/*#__PURE__*/s(2528),h=s(565);s(1641),s(6203);var p=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let u={activation:[`Activations`,`The largest output of each layer`],gradient:[`Gradients`,`The largest gradient of each weight, without the loss scale`],weight:[`Weights`,`The size of each weight`],update:[`Updates`,`How much one step changes each weight, against the weight’s own size`],history:[`History`,`The selected tensor across the steps, and how much every part of the program has grown`]},f=class extends l.Y{constructor(){super(...arguments),this.outline=this.resource(o.FH.trainings)}willUpdate(){this.ask(this.outline,this.store.run?.trainings?{}:void 0)}get landmarks(){let{store:e}=this,t=(e.diagnosis?.symptoms??[]).flatMap((t,s)=>{let n=this.outline.latest?.symptoms[s];return n?[{kind:`symptom`,label:a.KT(t),pick:()=>e.selectSymptom(t),spot:n,isOpen:t===e.symptom}]:[]}),s=e.compared?.spot;return s?[...t,{kind:`difference`,label:`The runs part here`,pick:()=>e.compareWith(e.against?.name),spot:s,isOpen:!0}]:t}render(){let{store:e,landmarks:t}=this,{latest:s,error:r}=this.outline;if(r)return(0,n.qy)`<p class="message">${r.message}</p>`;if(e.run?.trainings&&!s)return(0,n.qy)`<div aria-busy="true"></div>`;let o=t.findLast(({isOpen:e})=>e),a=Number(e.setting(`training`)??o?.spot.training),l=s?.trainings[a]?a:0,c=s?.trainings[l];if(!s||!c)return(0,n.qy)`<tfdbg-history-view></tfdbg-history-view>`;let d=[...c.measures,...e.detail||e.selectedRef?[`history`]:[]],h=o?.spot.measure??(e.firstHarm&&!e.against?`history`:void 0),p=[e.setting(`measure`),h,...d].find(e=>d.includes(e)),u=t.filter(({spot:e})=>e.training===l),f=u.map(({spot:e,...t})=>({...t,step:e.step,row:e.rows[p??``]}));return(0,n.qy)`
      <div class="bar">
        ${this.renderSwitch(d,p)}<span class="spacer"></span>
        ${s.trainings.length>1&&p!==`history`?this.renderPicker(s.trainings,l):n.s6}
      </div>
      ${p===`history`?(0,n.qy)`<tfdbg-history-view></tfdbg-history-view>`:(0,i.D)(l,(0,n.qy)`<tfdbg-training-view
                .training=${l}
                .measure=${p??`activation`}
                .pins=${f}
                .opening=${o&&e.isAtOpening?f[u.indexOf(o)]:void 0}
              ></tfdbg-training-view>`)}
    `}renderSwitch(e,t){return(0,n.qy)`<div role="radiogroup" aria-label="Measure" @keydown=${d.U({activate:!0,horizontal:!0})}>
      ${e.map(e=>(0,n.qy)`<button
            class="chip"
            role="radio"
            aria-checked=${e===t}
            tabindex=${e===t?0:-1}
            title=${u[e][1]}
            @click=${()=>e===t||this.store.amend({measure:e,row:void 0})}
          >
            ${u[e][0]}
          </button>`)}
    </div>`}renderPicker(e,t){return(0,n.qy)`<select
      aria-label="Training"
      @change=${e=>this.store.amend({training:h.RP(e),row:void 0})}
    >
      ${e.map(({title:e},s)=>(0,n.qy)`<option value=${s} .selected=${s===t}>${e}</option>`)}
    </select>`}static{this.styles=[c.ir,c.EB,c.CJ,n.AH`
      :host {
        container-type: inline-size;
      }
      tfdbg-history-view,
      tfdbg-training-view {
        flex: 1 1 auto;
      }
      [role='radiogroup'] {
        display: flex;
      }
      .chip {
        padding: 0 10px;
      }
      .chip:not(:first-child) {
        margin-left: -1px;
        border-start-start-radius: 0;
        border-end-start-radius: 0;
      }
      .chip:not(:last-child) {
        border-start-end-radius: 0;
        border-end-end-radius: 0;
      }
      .chip[aria-checked='true'] {
        z-index: 1;
        border-color: var(--accent);
        background: var(--selected);
      }
      select {
        max-width: 200px;
      }
    `]}};f=p([r.EM(`tfdbg-health-view`)],f)},3730(e,t,s){s.d(t,{PG:()=>v,yR:()=>y});var n=s(6161),r=s(5707),i=/*#__PURE__*/s(4082),o=/*#__PURE__*/s(783),a=s(3561),l=s(5952),c=/*#__PURE__*/s(5461),d=/*#__PURE__*/s(3100),h=/*#__PURE__*/s(1984),p=s(6826),u=s(1480),f=/*#__PURE__*/s(9323),g=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};function m({health:e}){let t=e?l.AR(e).filter(l.e2):[];return t.length&&t.every(({count:e})=>e!==null)?t.reduce((e,{count:t})=>e+(t??0),0):null}function v({points:e}){return e.some(({peak:e})=>e!==null)}function y(e){let{peak:t,state:s,health:n}=e,r=(n&&l.AR(n).filter(l.e2))?.map(e=>l.rm(e))??(s?[`NaN or Inf`]:[]);return[u.N$(e),t===null?``:`largest ${c.Fl(t)}`,...r,s===1?`harmless`:``].filter(Boolean).join(` · `)}let w=class extends n.WF{constructor(){super(...arguments),this.toScale=!0,this.size=new d.M(this)}get columns(){return new u.e(this.history.points,this.size.width,this.toScale)}render(){let{columns:e,history:t,size:s}=this,r=s.height-20,o=v(t)?r-34:16,l=e.holding(this.step),c=this.hoverX===void 0?this.cursor:e.at(this.hoverX-192),d=(t,s)=>{if(t===void 0)return n.s6;let{left:i,width:o}=e.boxOf(t,2);return(0,n.JW)`<rect class=${s} x=${i} y="2" width=${o} height=${Math.max(0,r-2)}></rect>`};return(0,n.qy)`
      ${u.ag(e)}
      <svg
        role="slider"
        tabindex="0"
        aria-label="History of ${t.name}"
        aria-valuemin=${t.points[0]?.first_step??0}
        aria-valuemax=${t.points.at(-1)?.last_step??0}
        aria-valuenow=${t.points[this.cursor??-1]?.first_step??this.step??0}
        aria-valuetext=${this.describe(this.cursor??l)}
        @pointermove=${e=>this.hoverX=e.clientX-this.getBoundingClientRect().left}
        @pointerleave=${()=>this.hoverX=void 0}
        @click=${t=>this.pick(e.at(t.clientX-this.getBoundingClientRect().left-192))}
        @keydown=${this.onKeyDown}
        @pointerdown=${()=>this.cursor=void 0}
        @blur=${()=>this.cursor=void 0}
      >
        <g transform="translate(${192})">
          ${d(c,`pointed`)} ${d(l,`selected`)}
          ${v(t)?this.renderSizes(o-10):n.s6} ${this.renderCounts(o,r)}
          <line class="rule" x2=${e.plotPx} y1=${r} y2=${r}></line>
          <text class="end" x="-16" y=${r+11}>Step</text>
          ${e.labels.map(({step:e,x})=>(0,n.JW)`<text class="middle" x=${x} y=${r+11}>${a.B4(e)}</text>`)}
        </g>
      </svg>
      ${c===void 0?n.s6:(0,n.qy)`<div
              class="tooltip"
              style="top: 4px; ${i.CM(192+e.middleOf(c),s.width)}"
            >
              ${this.describe(c)}
            </div>`}
    `}renderSizes(e){let{columns:t}=this,{points:s,dtype:r}=this.history,i=s.some(({peak:e})=>(e??0)**4>=(this.history.limit??1/0))?this.history.limit:null,o=new f.e([...s.map(({peak:e})=>e??0),i??0],16,e),a=s.flatMap(({peak:e},s)=>e===null?[]:{column:s,x:t.middleOf(s),y:o.yOf(e)}),l=new Set(t.gaps.map(({before:e})=>e)),d=a.map(({column:e,x,y},t)=>`${a[t-1]?.column===e-1&&!l.has(e)?`L`:`M`}${x} ${y}h0`),h=s[a.at(-1)?.column??-1]?.peak??0,p=i===null?-1/0:o.yOf(i);return(0,n.JW)`
      <text class="title" x=${-180} y=${(16+e)/2-7}>Largest</text>
      <text class="title" x=${-180} y=${(16+e)/2+7}>|value|</text>
      ${o.exponents.map(e=>{let s=Math.round(o.yOfExponent(e))+.5;return(0,n.JW)`<line class="rule faint" x2=${t.plotPx} y1=${s} y2=${s}></line>
          <text class="end" x="-8" y=${s}>${f.d(e)}</text>`})}
      ${i===null?n.s6:(0,n.JW)`<line class="limit" x2=${t.plotPx} y1=${p} y2=${p}></line>
            <text class="limit" x="4" y=${p-8}>Limit of ${r}: ${c.Fl(i,3)}</text>`}
      <path class="sizes" d=${d.join(``)}></path>
      ${t.plotPx/s.length>=7?a.map(({x,y})=>(0,n.JW)`<circle cx=${x} cy=${y} r="2.5"></circle>`):n.s6}
      <text class="value" x=${t.plotPx+8} y=${o.yOf(h)}>${c.Fl(h,3)}</text>
    `}renderCounts(e,t){let{columns:s}=this,{points:r}=this.history,i=Math.max(0,...r.map(e=>m(e)??0)),o=r.map((r,o)=>{if(!r.state)return n.s6;let a=m(r),l=(t-e)*(a===null?.5:.25+.75*Math.log1p(a)/Math.log1p(i)),c=s.boxOf(o,2),d=c.width>5?c.width-1.5:c.width;return(0,n.JW)`<rect class="count" style="color: var(--${h.L(r.state).color})"
        x=${s.middleOf(o)-d/2} width=${d} y=${t-l} height=${Math.max(0,l)}></rect>`}),l=i?`up to ${a.B4(i)}`:r.some(({state:e})=>e)?`not counted`:`none`;return(0,n.JW)`<text class="title" x=${-180} y=${(e+t)/2}>NaN or Inf elements</text>
      ${o}<text x=${s.plotPx+8} y=${(e+t)/2}>${l}</text>`}describe(e){let t=this.history.points[e??-1];return t?y(t)+(t.ref?``:` · events not kept`):``}pick(e){let t=this.history.points[e??-1];if(t)this.onPick(t)}onKeyDown(e){let t={ArrowLeft:-1,ArrowRight:1,Home:-1/0,End:1/0}[e.key];if(t===void 0||e.altKey)return;e.preventDefault(),this.cursor=o.q((this.cursor??this.columns.holding(this.step)??0)+t,0,this.history.points.length-1),this.pick(this.cursor)}static{this.styles=[p.ir,p.EB,u.Hp,n.AH`
      :host {
        position: relative;
        display: block;
        --gap-bottom: ${20}px;
      }
      svg {
        position: absolute;
        width: 100%;
        height: 100%;
        cursor: pointer;
        font-size: 11px;
      }
      svg:focus:not(:focus-visible) {
        outline: none;
      }
      text {
        fill: var(--muted);
        dominant-baseline: central;
      }
      .end {
        text-anchor: end;
      }
      .middle {
        text-anchor: middle;
      }
      .value {
        fill: var(--text);
        font-weight: 500;
      }
      .rule {
        stroke: var(--finite);
      }
      .faint {
        stroke: var(--border);
        opacity: 0.7;
      }
      line.limit {
        stroke: var(--nan);
        stroke-dasharray: 5 3;
      }
      text.limit {
        fill: var(--nan);
      }
      .sizes {
        fill: none;
        stroke: var(--text);
        stroke-width: 1.75;
        stroke-linecap: round;
        stroke-linejoin: round;
      }
      circle {
        fill: var(--text);
      }
      .count {
        fill: currentcolor;
        shape-rendering: crispedges;
      }
      .pointed {
        fill: var(--hover);
      }
      .selected {
        fill: var(--selected);
        stroke: var(--accent);
      }
    `]}};g([(0,r.MZ)({attribute:!1})],w.prototype,`history`,void 0),g([(0,r.MZ)({attribute:!1})],w.prototype,`step`,void 0),g([(0,r.MZ)({attribute:!1})],w.prototype,`onPick`,void 0),g([(0,r.MZ)({attribute:!1})],w.prototype,`toScale`,void 0),g([(0,r.wk)()],w.prototype,`hoverX`,void 0),g([(0,r.wk)()],w.prototype,`cursor`,void 0),w=g([r.EM(`tfdbg-history-chart`)],w)},1641(e,t,s){var n=s(6161),r=s(5707),i=s(9085),o=s(5248),a=s(3561),l=s(5550),c=s(6826),d=s(2640),h=s(591),p=s(1480),u=s(4827),f=s(3730);s(2743);var g=s(9930),m=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let v=class extends l.Y{constructor(){super(...arguments),this.history=this.resource(o.FH.history),this.layers=this.resource(o.FH.layers)}get toScale(){let e=this.history.latest?.points??[];return!p.WJ(e)||(this.chosenScale??(e.at(-1)?.last_step??0)<=2e3)}get step(){return this.store.pickedStep??this.store.detail?.event.training_step}willUpdate(){let e=this.store.selectedRef;this.ask(this.history,e===void 0?void 0:{ref:e}),this.ask(this.layers,this.history.latest&&{sheet:this.history.latest.sheet})}render(){let{latest:e,error:t}=this.history,s=this.layers.latest;return t?(0,n.qy)`<p class="message">${t.message}</p>`:e?.has_record&&!e.checked&&s?.layers.length===0?(0,n.qy)`<p class="message"><strong>No values were recorded.</strong><span>${d.ZR}</span></p>`:(0,n.qy)`<div class="body" aria-busy=${!this.history.current||!this.layers.current}>
      ${e&&this.renderHistory(e)}
      ${this.layers.error&&!this.store.isReport?(0,n.qy)`<p class="note" role="alert">The layers could not be loaded. ${this.layers.error.message}</p>`:s?.layers.length?this.renderLayers(s):n.s6}
      ${e&&this.renderPicked(e)}
    </div>`}renderHistory(e){let t=new p.e(e.points,0,!0).gaps.length>0,s=[e.stage&&`in ${e.stage}`,e.dtype,!e.complete&&`sizes are of some steps only`,t&&`hatched steps have no record`];return(0,n.qy)`<section class="tensor" aria-label="This tensor">
      <div class="heading">
        <h3>${h.R(e.name)}</h3>
        <span class="muted clip">${s.filter(Boolean).join(` · `)}</span>
        ${p.WJ(e.points)?(0,n.qy)`<button
                class="chip"
                aria-pressed=${!this.toScale}
                title="Older steps were merged. This gives the single ones as much room as the merged ones."
                @click=${()=>this.chosenScale=!this.toScale}
              >
                Magnify single steps
              </button>`:n.s6}
      </div>
      ${e.checked?(0,n.qy)`<tfdbg-history-chart
                class=${f.PG(e)?`tall`:``}
                .history=${e}
                .toScale=${this.toScale}
                .step=${this.step}
                .onPick=${e=>this.pick(e)}
              ></tfdbg-history-chart>
              ${f.PG(e)?n.s6:(0,n.qy)`<p class="note muted">${this.whyNoSizes(e)}</p>`}`:this.renderAbsence(e)}
    </section>`}renderAbsence({has_record:e,given:t}){return(0,n.qy)`<p class="note muted">
      ${e?`The values of this tensor were not recorded. Only floats are.`:`This op has no recorded values, so it has no history.`}
      ${t&&(0,n.qy)`<button class="chip" @click=${()=>this.store.select(t.ref,`health`)}>Show what it got from ${t.label}</button>`}
    </p>`}renderPicked({points:e}){let t=this.store.detail?.event.training_step??null,s=e.find(e=>p.v9(e,this.step));return t===null||t===this.step||!s?n.s6:(0,n.qy)`<p class="note picked" role="status">
      ${f.yR(s)}.
      <span class="muted"
        >${this.store.isReport?`The`:`Its events were not kept, so the`} other panes show step
        ${a.B4(t)}.</span
      >
    </p>`}whyNoSizes({points:e}){return this.layers.latest?.has_sizes??this.store.run?.trainings?e.every(({state:e})=>e)?`It never had a finite size.`:`Sizes are kept for the results of ops, not of calls.`:(0,n.qy)`This recording has no magnitudes. ${d.rT}`}renderLayers(e){return(0,n.qy)`<section class="layers" aria-label="All layers">
      <div class="heading">
        <h3>${e.has_sizes?`Growth by layer`:`NaN and Inf by layer`}</h3>
        ${e.has_sizes?(0,n.qy)`<span class="legend">${(0,i.a)([e],()=>g.UZ(`growth-ramp`,`×1`,u.T9(u.ze(e))))}${g.rI(`bad`,`NaN or Inf`)}</span>`:n.s6}
      </div>
      <tfdbg-layer-heatmap
        .grid=${(0,i.a)([e],()=>u.kq(e))}
        .toScale=${this.toScale}
        .row=${this.pickedRow?.ref===this.store.selectedRef?this.pickedRow?.row:void 0}
        .step=${this.step}
        .look=${document.documentElement.className}
        .onPick=${(t,s)=>this.pickLayer(e,t,s)}
      ></tfdbg-layer-heatmap>
      ${e.left_out?(0,n.qy)`<p class="note muted">${a.pq(e.left_out,`calmer layer`)} left out.</p>`:n.s6}
    </section>`}pick({ref:e,first_step:t}){let s=e!==null&&!this.store.isReport;if(s)this.store.select(e,`health`);this.store.amend({measure:`history`,moment:s?void 0:String(t)})}pickLayer(e,t,s){let{store:n}=this,[r,i]=[e.layers[t]?.makers[s],u.B_(e)[s]];if(r===void 0||!i)return;let l=i.first_step;n.seek((e,t)=>o.FH.nearest({run:e,step:l,maker:r},t),e=>{let s=e.step===null||p.v9(i,e.step);if(!s)n.showHint(`The nearest step with an event of this tensor is ${a.B4(e.step??0)}.`);this.pickedRow={row:t,ref:e.ref},n.select(e.ref,`health`),n.amend({measure:`history`,moment:s?void 0:String(l)})})}static{this.styles=[c.ir,c.EB,c.CJ,g.yZ,n.AH`
      .body,
      .layers {
        display: flex;
        flex-direction: column;
        min-height: 0;
      }
      .body {
        flex: 1 1 auto;
        overflow: hidden auto;
      }
      .layers {
        flex: 1 1 auto;
        min-height: 124px;
      }
      .tensor {
        display: flex;
        flex: 1 0 auto;
        flex-direction: column;
        max-height: 412px;
      }
      .tensor:not(:has(.tall)) {
        flex-grow: 0;
      }
      .heading {
        display: flex;
        align-items: center;
        justify-content: space-between;
        gap: 12px;
        flex: none;
        height: 32px;
        padding: 0 12px;
        white-space: nowrap;
      }
      .heading > span {
        font-size: 12px;
      }
      h3 {
        display: flex;
        flex: 1;
        min-width: 0;
        font-weight: 500;
      }
      .chip {
        height: 22px;
      }
      tfdbg-history-chart {
        height: 76px;
      }
      tfdbg-history-chart.tall {
        flex: 1 0 auto;
        height: clamp(160px, 22vh, 380px);
      }
      .note {
        padding: 4px 12px 8px;
        font-size: 12px;
      }
      /* Beneath the heatmap, so that it moves nothing from under the pointer. */
      .picked {
        position: sticky;
        bottom: 0;
        border-top: 1px solid var(--border);
        background: var(--surface);
      }
    `]}};m([(0,r.wk)()],v.prototype,`chosenScale`,void 0),m([(0,r.wk)()],v.prototype,`pickedRow`,void 0),v=m([r.EM(`tfdbg-history-view`)],v)},2743(e,t,s){var n=s(6161),r=s(5707),i=/*#__PURE__*/s(4082),o=/*#__PURE__*/s(783),a=s(3561),l=/*#__PURE__*/s(3100),c=s(6826),d=s(591),h=/*#__PURE__*/s(3681),p=s(1480);s(740);var u=s(2303),f=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let[g,m,v]=[18,36,240],y=class extends n.WF{constructor(){super(...arguments),this.pins=[],this.toScale=!0,this.scrollPx=0,this.size=new l.M(this),this.painted=new i.Mq}get columns(){return new p.e(this.grid.steps,this.size.width,this.toScale)}get rowPx(){return o.q(Math.floor(v/this.grid.total),g,m)}get viewPx(){return Math.max(0,this.size.height-20)}get shown(){let{scrollPx:e,rowPx:t,viewPx:s,grid:n}=this,r=Math.min(n.total,Math.ceil((e+s)/t));return[Math.min(r,Math.floor(e/t)),r]}rowAt(e){return this.grid.rows[e-this.grid.begin]}render(){let{columns:e,rowPx:t,grid:s,row:r}=this,[i,o]=this.shown,l=s.overview.length>0&&s.total*t>this.viewPx+1,c=e.holding(this.step),d=c===void 0?void 0:e.boxOf(c,3),h=d&&`left: ${192+d.left}px; width: ${d.width}px`,f=r!==void 0&&r>=i&&r<o;return(0,n.qy)`
      <div
        class="rows"
        role="grid"
        tabindex="0"
        aria-label="Layers"
        aria-rowcount=${s.total}
        aria-activedescendant=${f?`row${r}`:n.s6}
        @scroll=${()=>this.scrollPx=this.scroller.scrollTop}
        @keydown=${this.onKeyDown}
      >
        <div class="all" role="rowgroup" style="height: ${s.total*t}px; --row: ${t}px">
          ${Array.from({length:o-i},(e,t)=>this.renderRow(i+t,!l))}
          <canvas
            aria-hidden="true"
            style="top: ${i*t}px; width: ${e.plotPx}px; height: ${(o-i)*t}px"
            @pointermove=${e=>this.hover=this.placeOf(e)}
            @pointerleave=${()=>this.hover=void 0}
            @click=${this.onClick}
          ></canvas>
          <div aria-hidden="true">
            ${p.ag(e)} ${h&&(0,n.qy)`<div class="step" style=${h}></div>`}
            ${h&&f?(0,n.qy)`<div class="cell" style="${h}; top: ${r*t}px"></div>`:n.s6}
            ${this.pins.map(s=>s.row===void 0?n.s6:u.S8(s,e,(s.row+.5)*t))}
          </div>
        </div>
      </div>
      <p class="axis muted" aria-hidden="true">
        <span class="title">Step</span>
        ${e.labels.map(({step:e,x})=>(0,n.qy)`<span style="left: ${192+x}px">${a.B4(e)}</span>`)}
      </p>
      ${l?this.renderOverview():n.s6} ${this.renderTooltip()}
    `}renderRow(e,t){let s=this.rowAt(e);if(!s)return n.s6;let r=()=>this.onPick(e,s.telling??this.currentColumn);return(0,n.qy)`<div
      id="row${e}"
      role="row"
      class=${this.pins.some(t=>t.row===e)?`pinned`:``}
      aria-rowindex=${e+1}
      aria-selected=${e===this.row}
      style="top: ${e*this.rowPx}px"
    >
      <span role="rowheader" @click=${r}
        >${d.R(s.label)}
        ${s.part?(0,n.qy)`<span class="part muted clip" title=${s.part}>${s.part}</span>`:n.s6}</span
      >
      <span role="gridcell" class="muted clip" @click=${r}>${t?s.summary:``}</span>
    </div>`}renderOverview(){let{grid:e,scrollPx:t,viewPx:s}=this,r=e.total*this.rowPx;return(0,n.qy)`<tfdbg-layer-overview
      aria-hidden="true"
      .grid=${e}
      .shown=${[t/r,(t+s)/r]}
      .marked=${this.pins.flatMap(({row:t})=>t===void 0?[]:(t+.5)/e.total)}
      .onGo=${e=>this.scroller.scrollTop=e*r-s/2}
    ></tfdbg-layer-overview>`}renderTooltip(){let{hover:e}=this,[t,s=-1]=e?this.cellAt(e):[-1],[r,o]=[this.rowAt(t),this.grid.steps[s]];if(!e||!r||!o)return n.s6;let a=[p.N$(o),...r.describe(s)],l=`top: ${e.y-26}px; ${i.CM(192+e.x,this.size.width)}`;return(0,n.qy)`<div class="tooltip" style=${l}>${a.filter(Boolean).join(` · `)}</div>`}placeOf({clientX:e,clientY:t}){let{left:s,top:n}=this.getBoundingClientRect();return{x:e-s-192,y:t-n}}cellAt({x,y}){return[Math.floor((y+this.scrollPx)/this.rowPx),this.columns.at(x)]}get currentColumn(){return this.columns.nearest(this.step??1/0)}onClick(e){let[t,s]=this.cellAt(this.placeOf(e));if(s!==void 0&&this.rowAt(t))this.onPick(t,s)}onKeyDown(e){let[t,s]=this.shown,n=Math.max(1,s-t-1),r={ArrowUp:[-1,0],ArrowDown:[1,0],PageUp:[-n,0],PageDown:[n,0],ArrowLeft:[0,-1],ArrowRight:[0,1],Home:[0,-1/0],End:[0,1/0]}[e.key];if(!r||e.altKey||e.metaKey)return;e.preventDefault();let{steps:i,rows:a,begin:l}=this.grid,c=this.row===void 0?t:this.row+r[0];this.onPick(o.q(c,l,l+a.length-1),o.q(this.currentColumn+r[1],0,i.length-1))}updated(e){this.scrollToSelection(e.get(`grid`));let{grid:t,columns:s,rowPx:n}=this,[r,o]=this.shown;if(this.viewPx)this.onShow?.(r,o);if(!this.painted.isStale(t,this.size.width,this.toScale,r,o))return;let a=i.Kp(this.canvas,s.plotPx,(o-r)*n);if(!a)return;let l=t.steps.map((e,t)=>{let{left:n,width:r}=s.boxOf(t,0);return[Math.floor(n),Math.ceil(n+r)]}),c=new h.U(a,t,l);for(let e=0;e<o-r;e++){let t=this.rowAt(r+e);if(t)c.paintRow(t,[e*n+1,(e+1)*n-1])}}scrollToSelection(e){let{row:t,rowPx:s,viewPx:n,scroller:r,scrollPx:i}=this;if(e?.total&&e.total!==this.grid.total)r.scrollTop=i*this.grid.total/e.total,this.revealed=void 0;if(!n||t===this.revealed)return;let a=this.revealed!==void 0&&Math.abs((t??0)-this.revealed)*s<=n;this.revealed=t;if(t===void 0)return;let l=o.q(r.scrollTop,(t+1)*s-n,t*s);r.scrollTop=a||l===r.scrollTop?l:(t+.5)*s-n/2}static{this.styles=[c.ir,c.EB,p.Hp,u.mn,n.AH`
      :host {
        position: relative;
        display: flex;
        flex-direction: column;
        min-height: ${20+g}px;
        font-size: 11px;
      }
      .rows {
        min-height: 0;
        overflow: hidden auto;
      }
      .all {
        position: relative;
      }
      [role='row'] {
        position: absolute;
        inset-inline: 0;
        display: flex;
        align-items: center;
        height: var(--row);
      }
      [role='row'] > * {
        cursor: pointer;
      }
      [role='row'] > :hover {
        color: var(--accent-text);
      }
      [aria-selected='true'] {
        background: var(--selected);
        box-shadow: inset 3px 0 var(--accent);
      }
      .pinned [role='rowheader'] {
        color: var(--caution);
        font-weight: 700;
      }
      [role='rowheader'] {
        display: flex;
        justify-content: space-between;
        gap: 6px;
        width: ${192}px;
        padding: 0 12px;
      }
      .part {
        flex: none;
        max-width: 45%;
        font-weight: 400;
      }
      [role='gridcell'] {
        position: absolute;
        left: calc(100cqw - ${68}px);
        max-width: ${68}px;
      }
      canvas {
        position: absolute;
        left: ${192}px;
        cursor: pointer;
      }
      .step,
      .cell {
        position: absolute;
        pointer-events: none;
      }
      .step {
        inset-block: 0;
        outline: 1px solid var(--accent);
      }
      .cell {
        height: var(--row);
        box-shadow:
          0 0 0 2px var(--accent),
          0 0 0 3px var(--surface);
      }
      .axis {
        position: relative;
        flex: none;
        height: ${20}px;
        line-height: ${20}px;
      }
      .axis span {
        position: absolute;
        translate: -50%;
      }
      .axis .title {
        left: ${164}px;
      }
      tfdbg-layer-overview {
        position: absolute;
        inset: 3px 16px ${23}px auto;
        width: ${46}px;
      }
    `]}};f([(0,r.MZ)({attribute:!1})],y.prototype,`grid`,void 0),f([(0,r.MZ)({attribute:!1})],y.prototype,`row`,void 0),f([(0,r.MZ)({attribute:!1})],y.prototype,`step`,void 0),f([(0,r.MZ)({attribute:!1})],y.prototype,`pins`,void 0),f([(0,r.MZ)({attribute:!1})],y.prototype,`onPick`,void 0),f([(0,r.MZ)({attribute:!1})],y.prototype,`onShow`,void 0),f([(0,r.MZ)({attribute:!1})],y.prototype,`look`,void 0),f([(0,r.MZ)({attribute:!1})],y.prototype,`toScale`,void 0),f([(0,r.wk)()],y.prototype,`hover`,void 0),f([(0,r.wk)()],y.prototype,`scrollPx`,void 0),f([(0,r.P)(`canvas`)],y.prototype,`canvas`,void 0),f([(0,r.P)(`.rows`)],y.prototype,`scroller`,void 0),y=f([r.EM(`tfdbg-layer-heatmap`)],y)},740(e,t,s){var n=s(6161),r=s(5707),i=/*#__PURE__*/s(4082),o=/*#__PURE__*/s(3100),a=/*#__PURE__*/s(3681),l=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};function c(e,t){return Array.from({length:e},(s,n)=>[Math.round(n*t/e),Math.round((n+1)*t/e)])}let d=class extends n.WF{constructor(){super(...arguments),this.shown=[0,1],this.marked=[],this.size=new o.M(this),this.painted=new i.Mq}render(){let[e,t]=this.shown;return(0,n.qy)`<canvas title="All the layers" @pointerdown=${this.onPointer} @pointermove=${this.onPointer}></canvas>
      <div class="frame" style="top: ${100*e}%; height: ${100*(t-e)}%"></div>
      ${this.marked.map(e=>(0,n.qy)`<div class="mark" style="top: ${100*e}%"></div>`)}`}onPointer(e){if(e.buttons!==1)return;this.canvas.setPointerCapture(e.pointerId),this.onGo(e.offsetY/this.size.height)}updated(){let{grid:e}=this,{width:t,height:s}=this.size,n=this.painted.isStale(e,t,s)&&i.Kp(this.canvas,t,s);if(!n)return;let r=new a.U(n,e,c(e.overview[0]?.peak.length??0,t)),o=c(e.overview.length,s);e.overview.forEach((e,t)=>r.paintSeries(e,o[t]??[0,0]))}static{this.styles=n.AH`
    canvas {
      display: block;
      width: 100%;
      height: 100%;
      cursor: grab;
      touch-action: none;
    }
    div {
      position: absolute;
      pointer-events: none;
    }
    .frame {
      inset-inline: 0;
      min-height: 3px;
      border-radius: 1px;
      box-shadow:
        0 0 0 1px var(--surface),
        0 0 0 2.5px var(--text);
    }
    .mark {
      left: -10px;
      border: 4px solid transparent;
      border-left: 7px solid var(--caution);
      translate: 0 -50%;
    }
  `}};l([(0,r.MZ)({attribute:!1})],d.prototype,`grid`,void 0),l([(0,r.MZ)({attribute:!1})],d.prototype,`shown`,void 0),l([(0,r.MZ)({attribute:!1})],d.prototype,`marked`,void 0),l([(0,r.MZ)({attribute:!1})],d.prototype,`onGo`,void 0),l([(0,r.P)(`canvas`)],d.prototype,`canvas`,void 0),d=l([r.EM(`tfdbg-layer-overview`)],d)},9930(e,t,s){s.d(t,{UZ:()=>r,rI:()=>i});var n=s(6161);function r(e,t,s){return(0,n.qy)`<span
    >${t}<i class="ramp" style="background: linear-gradient(90deg, var(--${e}))"></i>${s}</span
  >`}function i(e,t,s=t){return(0,n.qy)`<span title=${s}><i class=${e}></i>${t}</span>`}let o=n.AH`
  .legend {
    display: flex;
    flex-wrap: wrap;
    gap: 0 12px;
    color: var(--muted);
    font-size: 11px;
  }
  .legend > span {
    display: flex;
    align-items: center;
    gap: 4px;
    white-space: nowrap;
  }
  .legend i {
    width: 14px;
    height: 10px;
  }
  .legend .ramp {
    width: 72px;
  }
  .legend .zero {
    background: var(--all-zero);
  }
  .legend .stuck {
    background: repeating-linear-gradient(90deg, var(--all-zero) 0 3px, transparent 3px 5px);
  }
  .legend .limit {
    height: 3px;
    background: var(--limit);
  }
  .legend .bad {
    height: 6px;
    background: var(--bad);
  }
  .legend .other {
    height: 2px;
    background: var(--other-run);
  }
`;s.d(t,[`yZ`,0,o])},9323(e,t,s){s.d(t,{d:()=>i,e:()=>r});let n=[1,2,5,10,20,50,100,200];class r{constructor(e,t,s){this.topPx=t,this.bottomPx=s;let r=e.filter(e=>e>0).map(Math.log10),i=r.length?Math.floor(Math.min(...r)-.01):0,o=Math.max(i+1,...r.map(e=>Math.ceil(e))),a=Math.max(2,Math.floor((s-t)/24)),l=n.find(e=>e*a>=o-i)??o-i,c=Math.ceil((o-i)/l),d=Math.floor(i/l)*l;this.low=d+c*l>=o?d:i,this.high=this.low+c*l,this.exponents=Array.from({length:c+1},(e,t)=>this.low+t*l)}yOf(e){return this.yOfExponent(Math.max(Math.log10(e),this.low))}yOfExponent(e){return this.bottomPx-(e-this.low)/(this.high-this.low)*(this.bottomPx-this.topPx)}}function i(e){return e>=-2&&e<=3?String(Number(`1e${e}`)):`1e${e}`}},3897(e,t,s){var n=s(6161),r=s(5707),i=/*#__PURE__*/s(4082),o=/*#__PURE__*/s(783),a=/*#__PURE__*/s(5461),l=/*#__PURE__*/s(3100),c=/*#__PURE__*/s(1984),d=s(6826),h=s(1480),p=s(4827),u=s(2303),f=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let g=class extends n.WF{constructor(){super(...arguments),this.label=``,this.pins=[],this.size=new l.M(this)}get columns(){return new h.e(this.steps,this.size.width,!0)}render(){let{columns:e,row:t,steps:s,pointed:r}=this,o=e.holding(this.step),a=o===void 0?void 0:e.boxOf(o,3);return(0,n.qy)`
      <svg
        role="slider"
        tabindex="0"
        aria-label=${this.label}
        aria-valuemin=${s[0]?.first_step??0}
        aria-valuemax=${s.at(-1)?.last_step??0}
        aria-valuenow=${this.step??0}
        aria-valuetext=${this.describe(o)}
        @pointermove=${e=>this.pointed=this.columnAt(e)}
        @pointerleave=${()=>this.pointed=void 0}
        @click=${e=>this.pick(this.columnAt(e))}
        @keydown=${this.onKeyDown}
      >
        <g transform="translate(${192})">
          ${a&&(0,n.JW)`<rect class="selected" x=${a.left} y="1" width=${a.width} height=${this.size.height}></rect>`}
          ${this.renderCurves()} ${this.renderBadSteps(t.own)}
        </g>
      </svg>
      ${this.pins.map(t=>u.S8(t,e,10))}
      ${r===void 0?n.s6:(0,n.qy)`<div
              class="tooltip"
              style="top: 4px; ${i.CM(192+e.middleOf(r),this.size.width)}"
            >
              ${this.describe(r)}
            </div>`}
    `}renderCurves(){let{columns:e,label:t}=this,{own:s,other:r}=this.row,{height:i}=this.size,o=[...s.peak,...r?.peak??[]].filter(e=>e!==null),[l,c]=[Math.min(...o),Math.max(...o)],d=l>0&&c/l>30,h=(0,n.JW)`<text class="title" x=${-180} y=${i/2}>${t}<tspan>${d?` (log)`:``}</tspan></text>`;if(!o.length)return h;let u=d?Math.log:Number,f=e=>{let t=c>l?(u(e)-u(l))/(u(c)-u(l)):.5;return i-10-t*(i-20)},g=({peak:t})=>t.map((s,n)=>s===null?``:`${(t[n-1]??null)===null?`M`:`L`}${e.middleOf(n)} ${f(s)}h0`).join(``),m=s.peak.findLast(e=>e!==null);return(0,n.JW)`
      ${h}
      ${[...new Set([l,c])].map(t=>(0,n.JW)`<line x2=${e.plotPx} y1=${f(t)} y2=${f(t)}></line>
          <text class="end" x="-12" y=${f(t)}>${a.Fl(t,c-l<Math.abs(c)/50?5:3)}</text>`)}
      ${r&&(0,n.JW)`<path class="other" d=${g(r)}></path>`}
      <path d=${g(s)}></path>
      ${m===void 0?n.s6:(0,n.JW)`<text class="title" x=${e.plotPx+8} y=${f(m)}>${p.Ly(this.row,{}).summary}</text>`}
    `}renderBadSteps({states:e}){let{columns:t}=this;return e.map((e,s)=>{if(!e)return n.s6;let{left:r,width:i}=t.boxOf(s,2);return(0,n.JW)`<rect class="bad" style="fill: var(--${c.L(e).color})" x=${r} y=${this.size.height-7} width=${i} height="5"></rect>`})}describe(e=-1){let t=this.steps[e];return(t?[h.N$(t),...p.Ly(this.row,{otherRun:this.otherRun}).describe(e)]:[]).filter(Boolean).join(` · `)}columnAt({clientX:e}){return this.columns.at(e-this.getBoundingClientRect().left-192)}pick(e){if(e!==void 0)this.onPick(e)}onKeyDown(e){let t={ArrowLeft:-1,ArrowRight:1,Home:-1/0,End:1/0}[e.key];if(t===void 0||e.altKey)return;e.preventDefault(),this.pick(o.q(this.columns.nearest(this.step??0)+t,0,this.steps.length-1))}static{this.styles=[d.ir,d.EB,u.mn,n.AH`
      :host {
        position: relative;
        display: block;
      }
      svg[role] {
        position: absolute;
        width: 100%;
        height: 100%;
        cursor: pointer;
        font-size: 11px;
      }
      svg:focus:not(:focus-visible) {
        outline: none;
      }
      text,
      tspan {
        fill: var(--muted);
        font-weight: 400;
        dominant-baseline: central;
      }
      .title {
        fill: var(--text);
        font-weight: 500;
      }
      .end {
        text-anchor: end;
      }
      line {
        stroke: var(--border);
      }
      g path {
        fill: none;
        stroke: var(--text);
        stroke-width: 1.5;
        stroke-linecap: round;
        stroke-linejoin: round;
      }
      path.other {
        stroke: var(--other-run);
      }
      .bad {
        shape-rendering: crispedges;
      }
      .selected {
        fill: var(--selected);
        stroke: var(--accent);
      }
    `]}};f([(0,r.MZ)()],g.prototype,`label`,void 0),f([(0,r.MZ)({attribute:!1})],g.prototype,`row`,void 0),f([(0,r.MZ)({attribute:!1})],g.prototype,`steps`,void 0),f([(0,r.MZ)({attribute:!1})],g.prototype,`step`,void 0),f([(0,r.MZ)({attribute:!1})],g.prototype,`otherRun`,void 0),f([(0,r.MZ)({attribute:!1})],g.prototype,`pins`,void 0),f([(0,r.MZ)({attribute:!1})],g.prototype,`onPick`,void 0),f([(0,r.wk)()],g.prototype,`pointed`,void 0),g=f([r.EM(`tfdbg-loss-chart`)],g)},2303(e,t,s){s.d(t,{S8:()=>a});var n=/*#__PURE__*/s(9165),r=s(6161),i=s(4329);s(1480);let o={symptom:n.Znq,difference:n.rnf};function a({kind:e,label:t,step:s,pick:n},a,l){let c=192+a.middleOf(a.nearest(s??0));return(0,r.qy)`<span
    class="pin"
    role="img"
    aria-label=${t}
    title=${t}
    style="left: ${c}px; top: ${l}px"
    @click=${n}
    >${i.K(o[e])}</span
  >`}let l=r.AH`
  .pin {
    position: absolute;
    z-index: 1;
    display: grid;
    place-items: center;
    width: 18px;
    height: 18px;
    border: 1px solid currentcolor;
    border-radius: 50%;
    background: var(--surface);
    color: var(--caution);
    translate: -50% -50%;
    cursor: pointer;
  }
  .pin .icon {
    width: 12px;
    height: 12px;
  }
`;s.d(t,[`mn`,0,l])},6203(e,t,s){var n=s(6161),r=s(5707),i=s(9085),o=s(5248),a=s(3561),l=s(8881),c=s(5550),d=s(6826),h=s(1480),p=s(4827);s(2743);var u=s(9930),f=/*#__PURE__*/s(9323);s(3897);var g=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let m={loss:`Loss`,loss_scale:`Loss scale`},v={activation:[`Largest |value|`,`largest `],gradient:[`Largest |gradient|`,`largest gradient `],weight:[`Largest |weight|`,`largest `],update:[`‖update‖ / ‖weight‖`,`relative update `],guarded:[`Root mean square`,`root mean square `]},y=class extends c.Y{constructor(){super(...arguments),this.training=0,this.measure=`activation`,this.pins=[],this.begin=0,this.end=48,this.map=this.resource(o.FH.health),this.onShow=(e,t)=>{this.begin=Math.max(0,Math.floor(e/16)-1)*16,this.end=(Math.ceil(t/16)+1)*16}}get picked(){let{store:e,opening:t}=this;return e.setting(`moment`)===void 0&&t?String(t.row??`loss`):e.setting(`row`)}get step(){return this.store.pickedStep??this.opening?.step??this.store.detail?.event.training_step}willUpdate(){let{training,measure,begin,end}=this;this.ask(this.map,{training,measure,begin,end,...this.store.againstParams})}render(){let{latest:e,current:t,error:s}=this.map;if(s)return(0,n.qy)`<p class="message">${s.message}</p>`;if(!e)return(0,n.qy)`<div aria-busy="true"></div>`;let r=this.store.against?.title,o=Number(this.picked);return(0,n.qy)`<div class="body" aria-busy=${!t}>
        ${this.renderCurve(e,`loss`)} ${this.renderCurve(e,`loss_scale`)}
        <tfdbg-layer-heatmap
          .grid=${(0,i.a)([e,r],()=>p.HS(e,{lead:this.quantity[1],otherRun:r}))}
          .row=${Number.isInteger(o)&&o>=0&&o<e.total?o:void 0}
          .step=${this.step}
          .pins=${this.pins}
          .look=${document.documentElement.className}
          .onPick=${(t,s)=>this.pick(e,String(t),s)}
          .onShow=${this.onShow}
        ></tfdbg-layer-heatmap>
        ${this.renderLegend(e)}
      </div>
      <p class="picked" role="status">${this.renderPicked(e)}</p>`}renderCurve(e,t){return e[t]?(0,n.qy)`<tfdbg-loss-chart
      class=${t}
      .label=${m[t]}
      .row=${e[t]}
      .steps=${p.B_(e)}
      .step=${this.step}
      .otherRun=${this.store.against?.title}
      .pins=${t===`loss`?this.pins.filter(({row:e})=>e===void 0):[]}
      .onPick=${s=>this.pick(e,t,s)}
    ></tfdbg-loss-chart>`:n.s6}get quantity(){return v[this.measure===`weight`&&this.store.run?.guarded?`guarded`:this.measure]}renderLegend({low:e,high:t,loss:s,rows:r}){let{measure:i}=this,{against:o}=this.store,a=!!(s?.other??r.some(({other:e})=>e));return(0,n.qy)`<p class="legend">
      <span>${this.quantity[0]}</span>${u.UZ(`size-ramp`,f.d(e),f.d(t))}
      ${u.rI(`zero`,`all 0`)} ${i===`activation`?u.rI(`stuck`,`dead or saturated`,`At least 90% of its units were 0, or at the ends of their range`):n.s6}
      ${i===`update`?n.s6:u.rI(`limit`,`dtype’s limit`,`Above a cell, near the largest number. Below it, near the smallest.`)}
      ${u.rI(`bad`,`NaN or Inf`)}
      ${o&&a?u.rI(`other`,`${o.title}, which also has the lower half of each row`):n.s6}
    </p>`}renderPicked(e){let{picked:t,step:s,store:r}=this,i=[this.measure,t,e.first_steps.length,e.first_steps[1]].join(),o=w(e,t)??(this.lastPicked?.key===i?this.lastPicked.row:void 0);this.lastPicked=o&&this.map.current?{key:i,row:o}:this.lastPicked;let l=new h.e(p.B_(e),0,!0).holding(s),c=p.B_(e)[l??-1];if(!o||!c||l===void 0)return(0,n.qy)`<span class="muted">Click a cell, or move with the arrow keys, to see its value and its line.</span>`;let d=t===`loss`||t===`loss_scale`,u=d?m[t]:`${o.layer} ${o.name}`,f=p.Ly(o,{lead:d?``:this.quantity[1],otherRun:r.against?.title}),g=[h.N$(c),...f.describe(l),a.j$(o)],v=r.detail?.event.training_step??null,y=v===null||h.v9(c,v)?``:`The other views show step ${a.B4(v)}, which was kept.`;return(0,n.qy)`<strong>${u}</strong> · ${g.filter(Boolean).join(` · `)}
      <span class="muted">${r.isReport?``:y}</span>`}pick(e,t,s){let{store:n,training:r,measure}=this,[i,a]=[w(e,t),e.first_steps[s]];if(!i||a===void 0)return;let c={training:String(r),measure,row:t,moment:String(a),source:l.IL(i)};n.selectCell(c),n.seek((e,t)=>o.FH.signal({run:e,training:r,signal:i.signal,step:a},t),e=>e&&n.selectCell(c,e.ref))}static{this.styles=[d.ir,d.EB,d.CJ,u.yZ,n.AH`
      .body {
        display: flex;
        flex: 1 1 auto;
        flex-direction: column;
        min-height: 0;
        padding-top: 4px;
      }
      .loss {
        flex: 1 0 76px;
        max-height: 180px;
      }
      .loss_scale {
        flex: 0 0 44px;
      }
      tfdbg-layer-heatmap {
        margin-top: 4px;
      }
      .legend {
        padding: 2px 12px 6px;
      }
      .picked {
        flex: none;
        height: 46px;
        padding: 5px 12px;
        overflow: hidden;
        border-top: 1px solid var(--border);
        font-size: 12px;
      }
      .picked .muted {
        display: block;
      }
    `]}};g([(0,r.MZ)({attribute:!1})],y.prototype,`training`,void 0),g([(0,r.MZ)({attribute:!1})],y.prototype,`measure`,void 0),g([(0,r.MZ)({attribute:!1})],y.prototype,`pins`,void 0),g([(0,r.MZ)({attribute:!1})],y.prototype,`opening`,void 0),g([(0,r.wk)()],y.prototype,`begin`,void 0),g([(0,r.wk)()],y.prototype,`end`,void 0),y=g([r.EM(`tfdbg-training-view`)],y);function w(e,t){return t===`loss`||t===`loss_scale`?e[t]:e.rows[Number(t)-e.begin]}},3309(e,t,s){s.d(t,{Gy:()=>i,JA:()=>r,TY:()=>n});function n(e,t){let s=t.trim();if(!s)return;if(e===`node`)return{kind:e,name:s};if(e===`regex`)return{kind:e,pattern:s};let[,n,r]=/^(.+):\s*([1-9]\d{0,8})$/.exec(s)??[];if(n!==void 0)return{kind:e,file:n,line:Number(r)}}function r(e){return e.kind===`line`?`${e.file}:${e.line}`:e.kind===`node`?e.name:e.pattern}function i({threshold:e,pattern:t}){let s=e===null?`NaN or Inf`:`NaN, Inf or a magnitude above ${e}`;return t===null?s:`${s} in ${t}`}},4185(e,t,s){var n=s(6161),r=s(5707),i=s(6826);s(1441);var o=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let a=class extends n.WF{render(){let{snippet:e,loopback:t,stepping:s}=this.receiver;return(0,n.qy)`
      <p>Wrap your <code>tf.compat.v1.Session</code> like this. Each program appears here as a run:</p>
      <tfdbg-recording-snippet way="code" .text=${e.trimEnd()}></tfdbg-recording-snippet>
      <p>
        For a <code>MonitoredSession</code> or an Estimator, pass <code>TensorBoardDebugHook</code> the same address.
      </p>
      <p>
        <strong>If the first <code>Session.run</code> hangs,</strong> a proxy is the likely cause. gRPC obeys
        <code>http_proxy</code> even for this machine, unless <code>no_proxy</code> lists the address, as above.
      </p>
      <p class="muted">
        The port has no authentication.
        ${t?(0,n.qy)`Only this machine can reach it; <code>--tfdbg_host</code> opens it to others.`:`Anyone who can reach this host can write runs into the logdir.`}
        ${s?n.s6:(0,n.qy)`To pause and step the program, start TensorBoard with <code>--debugger_port</code>.`}
      </p>
    `}static{this.styles=[i.ir,n.AH`
      :host {
        display: grid;
        gap: 10px;
        max-width: 820px;
      }
    `]}};o([(0,r.MZ)({attribute:!1})],a.prototype,`receiver`,void 0),a=o([r.EM(`tfdbg-connect-help`)],a)},1973(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(9831),a=s(3561),l=s(5550),c=s(6826);s(2608);var d=s(4329),h=s(591),p=/*#__PURE__*/s(3309);s(4185);var u=s(2525);s(1397);var f=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let g={pause:`Paused`,step:`Paused`,breakpoint:`Breakpoint`,condition:`Stopped`},m={capture:!0,handleEvent(e){let t=e.composedPath().find(e=>e instanceof HTMLButtonElement);if(e.detail<2||!t||t.classList.contains(`repeats`))return;e.preventDefault(),e.stopPropagation()}},v=class extends l.Y{constructor(){super(...arguments),this.dismissed=[],this.live=new u.Y(this),this.send=e=>(this.chosenRun=this.stop?.run,this.live.send(e)),this.followsLink=o.yI().run!==void 0}get stop(){let e=this.live.status?.receiver?.stepping?.stops??[];return e.find(({run:e})=>e===this.chosenRun)??e[0]}willUpdate(){let{status:e}=this.live;this.toggleAttribute(`waiting`,Boolean(e?.receiver)&&this.store.overview?.runs.length===0),this.hidden=!e?.receiver&&!this.notices().length}updated(){let{stop:e,store:t}=this,s=e&&`${e.run}/${e.id}`;if(s!==this.knownStop)this.knownStop=s,this.awaited=this.followsLink?void 0:e,e&&t.refresh();this.followsLink&&=!this.live.status;let{awaited:n}=this,r=t.overview?.runs.find(({name:e})=>e===n?.run);if(n&&r&&r.traces>Number(n.value?.ref?.slice(1)??-1))this.awaited=void 0,this.show(n,t.run===r&&[`graph`,`health`].includes(t.view))}render(){let e=this.live.status?.receiver,t=this.hasAttribute(`waiting`);return(0,r.qy)`
      ${e?(0,r.qy)`<section
              class="card ${this.stop?`paused`:``}"
              aria-label="Live session"
              @click=${m}
            >
              ${this.renderBar(e,t)} ${this.renderDrawer(e,t)}
            </section>`:r.s6}
      ${this.notices().map(({key:e,text:t})=>(0,r.qy)`<p class="notice" role="status">
            ${d.K(n.PoQ)}<span>${t}</span>
            ${d.g(n.hyP,`Dismiss`,()=>this.dismissed=[...this.dismissed,e])}
          </p>`)}
      ${e&&t?(0,r.qy)`<section class="welcome">
              <h1>Waiting for a TensorFlow 1 session</h1>
              <tfdbg-connect-help .receiver=${e}></tfdbg-connect-help>
              <p class="muted">For a TensorFlow 2 program, use <code>tfdbg run</code> with this logdir instead.</p>
            </section>`:r.s6}
    `}renderBar(e,t){let{stop:s}=this,{stepping:i}=e,o=(0,r.qy)`${d.K(n.Jqw)}<span class="mono">${e.address}</span>`;return(0,r.qy)`<div class="line">
      ${t?(0,r.qy)`<span class="address">${o}</span>`:this.renderOpener(`help`,o,`How to connect`)}
      ${s&&i?this.renderStop(s,i.stops):this.renderActivity(e)}
      ${i?this.renderControls(i):r.s6}
      <p class="unseen" aria-live="polite">
        ${s?`${g[s.reason]} in step ${s.training_step}, at ${s.value?.tensor??`the start of Session.run`}`:r.s6}
      </p>
    </div>`}renderActivity(e){return(0,r.qy)`<div class="state">
      <span class="muted clip">${function({programs:e,stepping:t}){let s=e.filter(({state:e})=>e===`running`),n=t?.until?`, until ${p.Gy(t.until)}`:``;if(t?.pausing)return s.length?`Pausing at the next Session.run…`:`The next Session.run will be held`;if(s.length>1)return`${s.length} programs are running${n}`;if(s[0])return`Running step ${a.B4(s[0].training_step??0)}${n}`;let r=e[0]?.state===`cut_off`?`The last program was cut off`:`No program is running`;return t?.until?`${r}. The next stops at ${p.Gy(t.until)}`:r}(e)}</span>
      ${e.stepping?.until?d.g(n.hyP,`Clear the condition`,()=>void this.send({action:`clear_until`})):r.s6}
    </div>`}renderStop(e,t){let{value:s}=e,n=t[(t.indexOf(e)+1)%t.length];return(0,r.qy)`<div class="state">
      <strong>${g[e.reason]} ${s?`in`:`before`} step ${a.B4(e.training_step)}</strong>
      ${s?(0,r.qy)`<button class="value" title="Show this value" @click=${()=>this.show(e,!1)}>
                ${h.R(s.tensor,`mono`)}
              </button>
              <span class="place muted clip">${a.j$(s)}</span>
              <tfdbg-health-pill .health=${s.health}></tfdbg-health-pill>`:(0,r.qy)`<span class="muted clip">of <span class="mono">${e.fetches.join(`, `)}</span></span>`}
      ${t.length>1?(0,r.qy)`<button class="chip" @click=${()=>this.chosenRun=n?.run}>
              Next of ${t.length} paused
            </button>`:r.s6}
    </div>`}renderControls({pausing:e,breakpoints:t}){let{stop:s}=this,i=(e,t,s,n)=>(0,r.qy)`<button class="chip" title=${s} @click=${()=>this.send(n)}>${d.K(e)}${t}</button>`,o=(e,t,n,i)=>(0,r.qy)`<button class="chip repeats" title=${n} aria-disabled=${!s} @click=${()=>this.step(i)}>
        ${d.K(e)}${t}
      </button>`,a=Boolean(s)||e,l=t.length?` (${t.length})`:``;return(0,r.qy)`<div class="controls" role="group" aria-label="Stepping">
      ${a?i(n.H9P,`Continue`,`Run on to the next breakpoint`,{action:`continue`}):i(n.PAd,`Pause`,`Hold the program as soon as it can be`,{action:`pause`})}
      ${o(n.OVK,`Next tensor`,`Compute one more watched tensor`,`tensor`)}
      ${o(n.qd1,`Next run`,`Run on to the start of the next Session.run`,`session_run`)}
      ${i(n.q3W,`Until NaN or Inf`,`Run on to the next tensor that holds NaN or Inf`,{action:`continue`,until:{threshold:null,pattern:null}})}
      ${this.renderOpener(`stops`,`Breakpoints${l}`,`Breakpoints, and a threshold to run to`)}
    </div>`}renderOpener(e,t,s){let i=this.drawer===e;return(0,r.qy)`<button class="chip opener" title=${s} aria-expanded=${i} @click=${()=>this.drawer=i?void 0:e}>
      ${t}${d.K(n.W5x)}
    </button>`}renderDrawer(e,t){let{drawer:s}=this,{refusal:n}=this.live;return(0,r.qy)`
      ${n?(0,r.qy)`<p class="drawer refusal" role="alert">${n}</p>`:r.s6}
      ${s===`help`&&!t?(0,r.qy)`<tfdbg-connect-help class="drawer help" .receiver=${e}></tfdbg-connect-help>`:r.s6}
      ${s===`stops`&&e.stepping?(0,r.qy)`<tfdbg-stop-settings
              class="drawer"
              .stepping=${e.stepping}
              .send=${this.send}
            ></tfdbg-stop-settings>`:r.s6}
    `}step(e){let{stop:t}=this;if(!t)return;this.chosenRun=t.run,this.live.step(e,t.run)}notices(){let{status:e}=this.live;return e?function({registry:e,problems:t}){let s=t.map(e=>({key:e,text:e}));if(!e?.dropped)return s;let n=`The alert table on the Graphs tab is full at ${a.pq(e.tensors,`tensor`)}, and has dropped ${a.B4(e.dropped)} more, such as ${e.dropped_examples.slice(0,2).join(` and `)}. Each run’s Alerts view has them all, and --tfdbg_alert_capacity makes room.`;return[...s,{key:`dropped`,text:n}]}(e).filter(({key:e})=>!this.dismissed.includes(e)):[]}show({run,value:e},t){let{store:s}=this;if(run===null)return;if(e?.ref)s.open({run,ref:e.ref,view:t?s.view:`tensor`});else if(s.run?.name!==run)s.open({run})}static{this.styles=[c.ir,c.EB,r.AH`
      :host(:not([hidden])) {
        display: grid;
        grid-template-columns: minmax(0, 1fr);
        gap: 8px;
      }
      .card {
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
        container-type: inline-size;
      }
      .card.paused {
        border-color: var(--accent);
      }
      .line,
      .state,
      .controls,
      .address,
      .notice {
        display: flex;
        align-items: center;
        gap: 6px;
      }
      .line {
        flex-wrap: wrap;
        gap: 6px 12px;
        padding: 5px 6px;
      }
      .address {
        padding-left: 6px;
      }
      .state {
        flex: 1 1 0;
        gap: 10px;
        min-width: 0;
        white-space: nowrap;
      }
      .state > .icon-button {
        flex: none;
        margin: -4px -6px;
      }
      .value {
        display: flex;
        min-width: 40px;
        color: var(--accent-text);
        text-decoration: underline;
      }
      .place {
        flex: none;
        max-width: 160px;
      }
      tfdbg-health-pill {
        flex: none;
      }
      @container (width < 1380px) {
        tfdbg-health-pill {
          display: none;
        }
      }
      @container (width < 1100px) {
        .place {
          display: none;
        }
      }
      @container (width < 960px) {
        .controls {
          flex-basis: 100%;
        }
      }
      .controls > :first-child {
        width: 88px;
      }
      .chip[aria-disabled='true'] {
        background: none;
        opacity: 0.45;
        cursor: default;
      }
      .opener {
        padding-right: 4px;
      }
      .opener[aria-expanded='true'] {
        background: var(--selected);
      }
      .opener[aria-expanded='true'] > :last-child {
        rotate: 180deg;
      }
      .drawer {
        padding: 10px 12px;
        border-top: 1px solid var(--border);
      }
      .help {
        grid-template-columns: minmax(0, 820px);
        max-width: none;
      }
      .refusal {
        color: var(--nan);
      }
      .notice {
        gap: 8px;
        padding: 2px 4px 2px 12px;
        border: 1px solid var(--caution);
        border-radius: 8px;
        background: color-mix(in srgb, var(--caution) 10%, var(--surface));
      }
      .notice > span {
        flex: 1;
        overflow-wrap: anywhere;
      }
      .welcome {
        display: grid;
        gap: 14px;
        width: min(780px, 100%);
        margin: 10vh auto 0;
        font-size: 14px;
      }
      h1 {
        font-size: 22px;
        font-weight: 500;
      }
    `]}};f([(0,i.wk)()],v.prototype,`drawer`,void 0),f([(0,i.wk)()],v.prototype,`dismissed`,void 0),f([(0,i.wk)()],v.prototype,`chosenRun`,void 0),v=f([i.EM(`tfdbg-live-bar`)],v)},2525(e,t,s){s.d(t,{Y:()=>l});var n=s(5248),r=s(1167);let i=250,o=1e3,a=3e4;class l{constructor(e){this.host=e,this.commands=Promise.resolve(),this.unsent=0,e.addController(this)}hostConnected(){this.poll()}hostDisconnected(){this.stopPolling()}send(e){return this.enqueue(()=>e)}step(e,t){if(this.unsent>=3)return;this.enqueue(()=>{let s=this.status?.receiver?.stepping?.stops.find(e=>e.run===t);return s&&{action:`step`,to:e,stop:s.id}})}enqueue(e){this.stopPolling(),this.unsent++;let t=this.commands.then(async()=>{let t=e(),s=t!==void 0&&await this.post(t);if(--this.unsent===0)this.pollLater();return this.host.requestUpdate(),s});return this.commands=t.then(()=>{}),t}async post(e){let[t]=await Promise.allSettled([n.FH.liveCommand(e)]);this.refusal=t.status===`rejected`?n.zR(t.reason).message:void 0;if(t.status===`fulfilled`)this.status=t.value;return t.status===`fulfilled`}async poll(){let{signal:e}=this.asking=new AbortController,t=r.z()?await n.FH.liveStatus({},e).catch(()=>{}):this.status;if(e.aborted)return;this.status=t,this.pollLater(),this.host.requestUpdate()}pollLater(){this.timer=setTimeout(()=>void this.poll(),function(e){if(e&&!e.receiver)return a;let t=e?.receiver?.stepping;return t&&(t.pausing||t.until!==null||t.breakpoints.length>0)&&!t.stops.length?i:o}(this.status))}stopPolling(){clearTimeout(this.timer),this.asking?.abort()}}},1397(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(3561),a=s(5550),l=s(6826),c=s(565),d=s(4329),h=s(591),p=/*#__PURE__*/s(3309),u=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let f={node:{title:`Node`,example:`loss/Log`},regex:{title:`Regex`,example:`^gradients/`},line:{title:`Source line`,example:`train.py:41`}};function g({target:e}){e.setCustomValidity(``)}function m(e,t){e.setCustomValidity(t),e.reportValidity()}let v=class extends a.Y{constructor(){super(...arguments),this.kind=`node`,this.onKind=e=>{this.kind=c.RP(e),this.where.setCustomValidity(``)},this.onAdd=async e=>{e.preventDefault();let t=p.TY(this.kind,this.where.value);if(!t)m(this.where,`Write it like ${f[this.kind].example}`);else if(await this.send({action:`add_breakpoint`,breakpoint:t}))this.where.value=``},this.onRunUntil=e=>{e.preventDefault();let t=Number(this.threshold.value.trim()||NaN);!Number.isFinite(t)||t<0?m(this.threshold,`Give a number of 0 or more, like 1e4`):this.send({action:`continue`,until:{threshold:t,pattern:this.pattern.value.trim()||null}})}}render(){let{breakpoints:e,until:t}=this.stepping;return(0,r.qy)`
      <section aria-labelledby="breakpoints">
        <h2 class="label" id="breakpoints">Breakpoints</h2>
        <form @submit=${this.onAdd}>
          <select aria-label="Kind of breakpoint" @change=${this.onKind}>
            ${Object.entries(f).map(([e,{title:t}])=>(0,r.qy)`<option value=${e}>${t}</option>`)}
          </select>
          <input
            id="where"
            required
            spellcheck="false"
            aria-label="Where to break"
            placeholder=${f[this.kind].example}
            @input=${g}
          />
          <button class="chip">Add</button>
          ${this.suggestions().map(e=>this.renderSuggestion(e))}
        </form>
        ${e.length?(0,r.qy)`<ul>
                ${e.map(e=>this.renderRow(e))}
              </ul>`:(0,r.qy)`<p class="muted">A program stops just after it has computed a tensor that matches.</p>`}
      </section>
      <section aria-labelledby="until">
        <h2 class="label" id="until">Threshold</h2>
        <form @submit=${this.onRunUntil}>
          <input
            id="threshold"
            required
            inputmode="decimal"
            aria-label="Magnitude above"
            placeholder="1e4"
            @input=${g}
          />
          <input
            id="pattern"
            spellcheck="false"
            aria-label="Only in nodes that match"
            placeholder="Any node, or a regex"
          />
          <button class="chip">Continue until above</button>
        </form>
        ${t?this.renderUntil(t):(0,r.qy)`<p class="muted">It stops at the first float with a larger absolute value, or with NaN or Inf.</p>`}
      </section>
    `}renderRow({breakpoint:e,tensors:t}){let s=p.JA(e);return(0,r.qy)`<li>
      ${d.g(n.hyP,`Remove the breakpoint ${s}`,()=>{this.where.focus(),this.send({action:`remove_breakpoint`,breakpoint:e})})}
      <span class="tag">${f[e.kind].title}</span>
      ${h.R(s,`mono`)}
      ${t===null?r.s6:(0,r.qy)`<span class="count ${t?`muted`:`unmatched`}">${t?o.pq(t,`tensor`):`matches no tensor so far`}</span>`}
    </li>`}renderUntil(e){return(0,r.qy)`<p class="until">
      ${d.g(n.hyP,`Clear the condition`,()=>{this.threshold.focus(),this.send({action:`clear_until`})})}<span class="clip">Until ${p.Gy(e)}</span>
    </p>`}renderSuggestion(e){let t=p.JA(e);return(0,r.qy)`<button
      type="button"
      class="chip suggestion"
      aria-label="Break at ${t}"
      @click=${()=>this.send({action:`add_breakpoint`,breakpoint:e})}
    >
      + ${h.R(t,`mono`)}
    </button>`}suggestions(){let{detail:e,pickedLine:t,frame:s}=this.store,[n,r]=[e?.event.op_name,t??s],i=n?[{kind:`node`,name:n}]:[];if(r?.file&&r.line)i.push({kind:`line`,file:o.Fl(r.file),line:r.line});return i}static{this.styles=[l.ir,l.EB,r.AH`
      :host {
        display: grid;
        grid-template-columns: minmax(0, 3fr) minmax(0, 2fr);
        gap: 32px;
      }
      section {
        display: grid;
        grid-template-columns: minmax(0, 1fr);
        align-content: start;
        gap: 6px;
      }
      form,
      li,
      .until {
        display: flex;
        align-items: center;
        gap: 6px;
      }
      form {
        flex-wrap: wrap;
      }
      ul {
        max-height: 104px;
        overflow-y: auto;
      }
      #where,
      #pattern {
        flex: 0 1 160px;
      }
      #threshold {
        width: 72px;
      }
      .suggestion {
        max-width: 200px;
        border-style: dashed;
      }
      .count {
        flex: none;
      }
      .unmatched {
        color: var(--caution);
      }
    `]}};u([(0,i.MZ)({attribute:!1})],v.prototype,`stepping`,void 0),u([(0,i.MZ)({attribute:!1})],v.prototype,`send`,void 0),u([(0,i.wk)()],v.prototype,`kind`,void 0),u([(0,i.P)(`#where`)],v.prototype,`where`,void 0),u([(0,i.P)(`#threshold`)],v.prototype,`threshold`,void 0),u([(0,i.P)(`#pattern`)],v.prototype,`pattern`,void 0),v=u([i.EM(`tfdbg-stop-settings`)],v)},391(e,t,s){var n=s(6161),r=s(5707),i=s(3561),o=s(6413),a=s(5550),l=s(6826),c=/*#__PURE__*/s(2528);s(2608);var d=s(591),h=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let p=class extends a.Y{constructor(){super(...arguments),this.isScrolled=!1}render(){let{detail:e,detailError:t}=this.store;if(!e)return(0,n.qy)`
        <header><h2>Selected op</h2></header>
        <p class="message">${t?.message??`Select an event to see its inputs and consumers.`}</p>
      `;let{event:s}=e;return(0,n.qy)`
      <header tabindex="-1">
        <h2 class="clip">${i.aw(s)}</h2>
        ${d.R(i.Lw(s),`name muted`)} ${this.renderContext(e)}
      </header>
      <div class="body" @scroll=${()=>this.isScrolled=!0} @keydown=${c.U()}>
        ${this.renderOutputs(s)} ${e.forward?this.renderLinks(`Gradient of`,[e.forward],1):n.s6}
        ${this.renderLinks(`Inputs`,e.inputs,e.input_count)}
        ${this.renderLinks(`Consumers`,e.consumers,e.consumer_count)}
      </div>
    `}updated(){let e=this.store.detail?.event.ref;if(e!==this.shownRef&&this.isScrolled)this.renderRoot.querySelector(`.body`)?.scrollTo(0,0);this.shownRef=e}renderContext({event:e,device:t}){let s=o.oK(e);return(0,n.qy)`
      ${e.graph_name?(0,n.qy)`<span class="tag optional" title="Graph ${e.graph_name}">${d.R(e.graph_name)}</span>`:n.s6}
      ${t?(0,n.qy)`<span class="tag optional" title=${t}>${function(e){let[,t,s,n]=/^\/job:([^/]+)\/replica:\d+\/task:(\d+)\/device:(.+)$/.exec(e)??[];return t&&t!==`localhost`?`${t} ${s??``} ${n??``}`:n??e}(t)}</span>`:n.s6}
      ${s?(0,n.qy)`<span class="tag moment">${s}</span>`:n.s6}
      ${e.iteration===null?n.s6:(0,n.qy)`<span class="tag" title="Of its loop, from 0">iteration ${i.B4(e.iteration)}</span>`}
    `}renderOutputs({kind:e,outputs:t,output_count:s}){return(0,n.qy)`<section aria-label="Outputs">
      <h3 class="label">${s>1?`Outputs`:`Output`}</h3>
      <ul>
        ${t.map(({slot:e,health:t})=>(0,n.qy)`<li class="row output">
              ${s>1?(0,n.qy)`<span class="mono muted" title="Output slot">:${e??`?`}</span>`:n.s6}
              <tfdbg-health-pill detailed .health=${t}></tfdbg-health-pill>
            </li>`)}
        ${u(t.length,s,e===`op`||s?`not recorded`:`none`)}
      </ul>
    </section>`}renderLinks(e,t,s){return(0,n.qy)`<section aria-label=${e}>
      <h3 class="label">${e}</h3>
      <ul>
        ${t.map(e=>(0,n.qy)`<li>${this.renderLink(e)}</li>`)}
        ${u(t.length,s,`none recorded`)}
      </ul>
    </section>`}renderLink(e){let{ref:t,op_type:s,op_name:r,health:o,remark:a}=e,l=(0,n.qy)`
      ${s?(0,n.qy)`<strong class="clip">${s}</strong>`:n.s6}
      ${s||r?d.R(i.di(e),`name muted`):n.s6}
      ${o||!a?(0,n.qy)`<tfdbg-health-pill .health=${o}></tfdbg-health-pill>`:(0,n.qy)`<span class="remark muted">${a}</span>`}
    `;return t===null?(0,n.qy)`<div class="row">${l}</div>`:(0,n.qy)`<button class="row" title=${a??n.s6} @click=${()=>this.follow(t)}>${l}</button>`}follow(e){this.renderRoot.querySelector(`header`)?.focus(),this.store.reveal(e)}static{this.styles=[l.ir,l.d2,l.bH,n.AH`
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
      .tag:not(.moment) {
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
    `]}};p=h([r.EM(`tfdbg-op-detail`)],p);function u(e,t,s){return e?t>e?(0,n.qy)`<li class="row muted">and ${i.B4(t-e)} more</li>`:n.s6:(0,n.qy)`<li class="row muted">${s}</li>`}},495(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(7717),a=s(5550),l=s(6826),c=s(4329);s(5267);var d=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let h=class extends a.Y{render(){return(0,r.qy)`
      <tfdbg-share-menu></tfdbg-share-menu>
      <button class="chip" aria-label="Keyboard shortcuts" title="Keyboard shortcuts (?)" @click=${this.toggleKeys}>
        ${c.K(n.ATo)}
      </button>
      <dialog id="keys" closedby="any" aria-labelledby="keys-title">
        <div class="heading">
          <h2 id="keys-title">Keyboard shortcuts</h2>
          ${c.g(n.hyP,`Close`,()=>this.keys.close())}
        </div>
        <div class="groups" tabindex="0" role="group" aria-label="Keys">
          ${Object.entries(o.A).map(([e,t])=>(0,r.qy)`<section>
                <h3 class="label">${e}</h3>
                <dl>
                  ${t.map(({keys:e,label:t})=>(0,r.qy)`<dt>${e.map(e=>(0,r.qy)`<kbd>${e}</kbd>`)}</dt>
                        <dd>${t}</dd>`)}
                </dl>
              </section>`)}
        </div>
      </dialog>
    `}updated(){if(this.store.take(`help`))this.toggleKeys()}toggleKeys(){this.keys.open?this.keys.close():this.keys.showModal()}static{this.styles=[l.ir,l.EB,r.AH`
      :host {
        display: flex;
        gap: 8px;
      }
      .chip {
        gap: 6px;
        height: 32px;
        padding: 0 10px;
        border-radius: 8px;
        font-size: 13px;
      }
      dialog {
        width: min(860px, 92vw);
        padding: 12px 20px 20px;
        border: 1px solid var(--border);
        border-radius: 10px;
        background: var(--surface);
        color: inherit;
        box-shadow: var(--shadow);
      }
      dialog::backdrop {
        background: rgb(0 0 0 / 35%);
      }
      .heading {
        display: flex;
        align-items: center;
        justify-content: space-between;
        margin: 0 -8px 10px 0;
      }
      h2 {
        font-size: 16px;
        font-weight: 500;
      }
      .groups {
        columns: 2 340px;
        gap: 32px;
      }
      section {
        break-inside: avoid;
        padding-bottom: 14px;
      }
      dl {
        display: grid;
        grid-template-columns: 140px 1fr;
        gap: 6px 8px;
        margin: 6px 0 0;
      }
      dd {
        margin: 0;
      }
      kbd {
        display: inline-block;
        min-width: 20px;
        margin-right: 3px;
        padding: 0 4px;
        border: 1px solid var(--border);
        border-radius: 4px;
        background: var(--inset);
        font: 12px / 18px var(--mono);
        text-align: center;
      }
    `]}};d([(0,i.P)(`#keys`)],h.prototype,`keys`,void 0),h=d([i.EM(`tfdbg-page-actions`)],h)},1312(e,t,s){var n=s(6161),r=s(5707),i=s(4306),o=s(3561),a=/*#__PURE__*/s(7963),l=s(5550),c=s(6826);s(839),s(1946);var d=s(8969);s(1973),s(391),s(2371),s(2818),s(2343),s(9290),s(91),s(8354),s(7496),s(4476);var h=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let p=class extends l.Y{render(){let{run:e}=this.store;return(0,n.qy)`
      <main>
        <tfdbg-page-notice></tfdbg-page-notice>
        <tfdbg-live-bar></tfdbg-live-bar>
        ${e?this.renderOpenRun(e):(0,n.qy)`<tfdbg-page-message></tfdbg-page-message>`}
      </main>
    `}renderOpenRun(e){return(0,n.qy)`
      <tfdbg-run-toolbar></tfdbg-run-toolbar>
      ${e.state===`failed`?(0,n.qy)`<tfdbg-page-message></tfdbg-page-message>`:(0,i.D)(a.c(e),this.renderRun(e))}
      <p class="hint" aria-live="polite">${this.store.hint}</p>
    `}renderRun(e){let t=!!(this.store.diagnosedRun??this.store.diagnosisError)&&e.executions+e.traces+e.trainings>0,{isEnlarged:s,against:r}=this.store,i=r?(0,n.qy)`<tfdbg-comparison-banner></tfdbg-comparison-banner>`:(0,n.qy)`<tfdbg-verdict-banner></tfdbg-verdict-banner>`,o=d.l(this.store)&&(!s||!t);return(0,n.qy)`
      ${s&&t?n.s6:i}
      <div class="workspace ${e.symptoms?`ailing`:``}">
        ${o?(0,n.qy)`<tfdbg-findings-list></tfdbg-findings-list>`:n.s6}
        ${o&&t?(0,n.qy)`<tfdbg-splitter name="findings"></tfdbg-splitter>`:n.s6}
        ${t?this.renderPanes():n.s6}
      </div>
    `}renderPanes(){let{view:e,isEnlarged:t,hasTimeline:s,run:r}=this.store,i=o.Cj(r)>0,a=e===`path`||e===`events`||e===`alerts`;return(0,n.qy)`<div class="column">
      ${s?(0,n.qy)`<tfdbg-timeline-pane></tfdbg-timeline-pane>
              <tfdbg-splitter name="timeline" horizontal></tfdbg-splitter>`:n.s6}
      <div class="row">
        <div class="column ${a?`list`:`picture`}">
          <tfdbg-view-tabs></tfdbg-view-tabs>
          ${s?(0,n.qy)`<tfdbg-splitter name="op" horizontal sizes-next></tfdbg-splitter>
                  <tfdbg-op-detail></tfdbg-op-detail>`:n.s6}
        </div>
        ${t?n.s6:(0,n.qy)`<tfdbg-splitter name="source" sizes-next></tfdbg-splitter>
                <div class="column code ${s?``:`narrow`}">
                  <tfdbg-source-pane></tfdbg-source-pane>
                  ${i?(0,n.qy)`<tfdbg-splitter name="stack" horizontal sizes-next></tfdbg-splitter>
                          <tfdbg-stack-pane></tfdbg-stack-pane>`:n.s6}
                </div>`}
      </div>
    </div>`}static{this.styles=[c.ir,n.AH`
      main {
        display: flex;
        flex-direction: column;
        gap: 8px;
        min-width: 720px;
        min-height: 100vh;
        padding: 8px 12px 12px;
      }
      tfdbg-live-bar[waiting] + tfdbg-page-message {
        display: none;
      }
      /* Size containment makes the panes share the window's height, however long their content is. */
      .workspace {
        display: flex;
        flex: 1 0 460px;
        contain: size;
      }
      /* A value that was absorbed may be the cause of a symptom, so it is not green. */
      .ailing {
        --harmless: var(--caution);
      }
      .row,
      .column {
        display: flex;
        flex: 1 1 0;
        min-width: 0;
        min-height: 0;
      }
      .column {
        flex-direction: column;
      }
      tfdbg-findings-list {
        flex: 0 0 var(--findings-size, clamp(170px, 15vw, 340px));
      }
      tfdbg-findings-list:only-child {
        flex-basis: min(100%, 640px);
      }
      tfdbg-timeline-pane {
        flex: 0 0 var(--timeline-size, auto);
      }
      .code {
        flex: 0 0 var(--source-size, 42%);
      }
      .narrow {
        flex-basis: var(--source-size, 36%);
      }
      /* A change in one of these then lays out and paints only that one. */
      tfdbg-view-tabs,
      tfdbg-source-pane,
      tfdbg-op-detail,
      tfdbg-stack-pane {
        contain: strict;
      }
      tfdbg-view-tabs,
      tfdbg-source-pane {
        flex: 1 1 0;
      }
      tfdbg-op-detail {
        flex: 0 0 var(--op-size, min(clamp(172px, 36%, 360px), 55%));
      }
      tfdbg-stack-pane {
        flex: 0 0 var(--stack-size, min(50% - 90px, 36%, 360px));
      }
      @media (height < 1150px) {
        .picture > :not(tfdbg-view-tabs) {
          display: none;
        }
      }
      .hint {
        position: fixed;
        bottom: 24px;
        left: 50%;
        max-width: 80vw;
        translate: -50%;
        overflow-wrap: anywhere;
        pointer-events: none;
      }
      .hint:not(:empty) {
        padding: 8px 16px;
        border-radius: 8px;
        background: var(--text);
        color: var(--surface);
        box-shadow: var(--shadow);
      }
    `]}};p=h([r.EM(`tfdbg-page-layout`)],p)},2371(e,t,s){var n=s(6161),r=s(5707),i=s(5550),o=s(6826);s(1441);var a=s(591),l=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let c=class extends i.Y{render(){return(0,n.qy)`<section role="status">${this.renderMessage()}</section>`}renderMessage(){let{overview:e,run:t,serverError:s}=this.store;return t?(0,n.qy)`
        <h1>This run could not be read</h1>
        <p class="reason mono">${t.error}</p>
        <p>
          Check that its files are complete and that TensorBoard may read them, then press TensorBoard’s reload button.
          Other runs are not affected.
        </p>
      `:!e&&s?(0,n.qy)`
        <h1>${s.message}</h1>
        <p>Check that it is still running, and look for errors in its terminal. This page reconnects by itself.</p>
      `:!e||e.searching?(0,n.qy)`
        <h1>Looking for debug dumps…</h1>
        <p class="muted">A logdir with many folders takes a moment. The first run opens as soon as it is found.</p>
      `:function({logdir:e,folder:t,notes:s}){return(0,n.qy)`
    <h1>No debug dump yet</h1>
    <p>There are no <code>tfdbg_events</code> files in <code>${e}</code> or the folders below it.</p>
    ${s.map(e=>(0,n.qy)`<p class="reason">${a.C(e)}</p>`)}
    <p>To record some, run your program like this. It needs no edit:</p>
    <tfdbg-recording-snippet .folder=${t}></tfdbg-recording-snippet>
    <p>Or put this before the training, in a program or a notebook:</p>
    <tfdbg-recording-snippet way="code" .folder=${t}></tfdbg-recording-snippet>
    <p class="muted">
      The run appears here by itself, as do dumps of TensorFlow’s own recorder. To see an example first, run
      <code>tfdbg demo</code>.
    </p>
  `}(e)}static{this.styles=[o.ir,n.AH`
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
    `]}};c=l([r.EM(`tfdbg-page-message`)],c)},2818(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(3561),a=s(5550),l=s(6826),c=s(4329),d=s(9949),h=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let p=class extends a.Y{render(){let{overview:e,run:t,serverError:s,missingRun:i,newRuns:o}=this.store;return s&&e?(0,r.qy)`<p role="alert">
        ${c.K(n.u4V)}
        <span
          ><strong>${s.message}</strong> What you see may be out of date. Check that it is still running; this
          page reconnects by itself.</span
        >
      </p>`:t&&i!==void 0?(0,r.qy)`<p role="status">
        ${c.K(n.nO4)}
        <span>This logdir has no run named “${i}”. Showing “${t.title}” instead.</span>
      </p>`:o[0]?this.renderNewRun(o[0],o.length):r.s6}renderNewRun(e,t){let{store:s}=this;return(0,r.qy)`<p class="news" role="status">
      ${c.K(n.nO4)}
      <span>
        ${t>1?`There are ${o.B4(t)} new runs. The latest is`:`There is a new run,`}
        <strong>${e.title}</strong>
      </span>
      <tfdbg-verdict-badge .status=${d.c2(e)}></tfdbg-verdict-badge>
      <button class="chip" @click=${()=>s.open({run:e.name})}>Open it</button>
      ${c.g(n.hyP,`Dismiss`,()=>s.dismissNewRuns())}
    </p>`}static{this.styles=[l.ir,l.EB,r.AH`
      :host {
        display: contents;
      }
      p {
        display: flex;
        align-items: center;
        gap: 8px;
        padding: 6px 12px;
        border: 1px solid var(--caution);
        border-radius: 8px;
        background: color-mix(in srgb, var(--caution) 10%, var(--surface));
        overflow-wrap: anywhere;
      }
      .news {
        padding: 2px 4px 2px 12px;
      }
      .chip {
        flex: none;
        color: var(--text);
      }
      .icon-button {
        margin-left: auto;
      }
    `]}};p=h([i.EM(`tfdbg-page-notice`)],p)},7071(e,t,s){var n=s(6161),r=s(5707),i=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let o=class extends n.WF{constructor(){super(...arguments),this.removed=``,this.added=``}render(){return(0,n.qy)`<del>${this.removed}</del><ins>${this.added}</ins>`}static{this.styles=n.AH`
    :host {
      display: grid;
      border-radius: 4px;
      overflow: hidden;
      font: 12px/18px var(--mono);
    }
    del,
    ins {
      padding: 0 6px 0 20px;
      text-decoration: none;
      text-indent: -14px;
    }
    del {
      background: color-mix(in srgb, var(--bad) 12%, var(--surface));
    }
    ins {
      background: color-mix(in srgb, var(--good) 16%, var(--surface));
    }
    del::before {
      content: '- ';
    }
    ins::before {
      content: '+ ';
    }
  `}};i([(0,r.MZ)()],o.prototype,`removed`,void 0),i([(0,r.MZ)()],o.prototype,`added`,void 0),o=i([r.EM(`tfdbg-line-diff`)],o)},914(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(6826),a=s(4329),l=s(591);s(8808);var c=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let d=class extends r.WF{render(){let{root:e,proof:t,trials:s,losses:i}=this.finding,o=e?.proven??!1;return(0,r.qy)`
      <p class=${o?`proven`:`muted`}>
        ${a.K(o?n.rvk:n.ORM)}<span>${l.C(t??``)}</span>
      </p>
      ${i&&s.length?(0,r.qy)`<tfdbg-trial-chart .failing=${i} .trials=${s}></tfdbg-trial-chart>`:r.s6}
    `}static{this.styles=[o.ir,r.AH`
      :host {
        display: flex;
        flex-wrap: wrap;
        gap: 4px 12px;
      }
      p {
        display: flex;
        flex: 1 1 160px;
        gap: 6px;
        font-size: 13px;
      }
      .icon {
        margin-top: 1px;
      }
      .proven .icon {
        color: var(--good);
      }
    `]}};c([(0,i.MZ)({attribute:!1})],d.prototype,`finding`,void 0),d=c([i.EM(`tfdbg-root-proof`)],d)},2028(e,t,s){var n=s(6161),r=s(5707),i=s(6826),o=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let a=class extends n.WF{render(){let{input:e,index:t,values:s,first:r,marked:i}=this.row;return(0,n.qy)`<details>
      <summary>Show row ${t} of ${e}</summary>
      <ol class="mono" tabindex="0" aria-label="The elements of the row">
        ${s.map((e,t)=>(0,n.qy)`<li aria-current=${i.includes(t)?`true`:`false`}>
              <span class="muted">${r+t}</span>${e}
            </li>`)}
      </ol>
    </details>`}static{this.styles=[i.ir,n.AH`
      summary {
        width: fit-content;
        color: var(--accent-text);
        font-size: 13px;
        cursor: pointer;
      }
      ol {
        display: flex;
        gap: 2px;
        margin: 4px 0;
        padding: 0;
        overflow-x: auto;
        font-size: 12px;
        list-style: none;
        white-space: nowrap;
      }
      li {
        display: grid;
        padding: 2px 8px;
        border-radius: 3px;
        background: var(--inset);
        text-align: right;
      }
      li[aria-current='true'] {
        outline: 2px solid var(--bad);
        outline-offset: -2px;
        font-weight: 700;
      }
    `]}};o([(0,r.MZ)({attribute:!1})],a.prototype,`row`,void 0),a=o([r.EM(`tfdbg-row-values`)],a)},8808(e,t,s){var n=s(6161),r=s(5707),i=s(3561),o=/*#__PURE__*/s(5461),a=s(6826),l=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let[c,d,h,p,u]=[230,78,62,14,5],f=[`4 3`,`1 3`,`8 3`],g=class extends n.WF{constructor(){super(...arguments),this.trials=[]}get curves(){let e=this.trials.map(({condition:e,losses:t,cured:s},n)=>({name:e,values:t.values,color:s?`var(--good)`:`var(--muted)`,dashes:s&&n===this.trials.findIndex(e=>e.cured)?void 0:f[n%3]}));return[{name:`as it ran`,values:this.failing.values,color:`var(--bad)`},...e]}render(){let{curves:e}=this,t=e.flatMap(({values:e})=>e.filter(e=>e!==null)),s=Math.max(...e.map(({values:e})=>e.length));if(s<2||!t.length)return n.s6;let[r,a]=[Math.min(...t),Math.max(...t)],l=Math.asinh(a)-Math.asinh(r)||1,f=e=>h+e/(s-1)*(c-h-u),g=this.failing.first_step;return(0,n.qy)`<figure aria-label="The loss in each trial">
      <svg width=${c} height=${d} aria-hidden="true">
        <path class="axes" d="M${h-u} 0V${d-p}H${c}" />
        <text x=${h-8} y="10" text-anchor="end">${o.Fl(a,3)}</text>
        <text x=${h-8} y=${d-p} text-anchor="end">${o.Fl(r,3)}</text>
        <text x=${h-u} y=${d-2}>step ${i.B4(g)}</text>
        <text x=${c} y=${d-2} text-anchor="end">${i.B4(g+s-1)}</text>
        ${e.map(({values:e,color:t,dashes:s})=>{let r=e.flatMap((e,t)=>e===null?[]:`${f(t)},${u+(e===null?0:(Math.asinh(a)-Math.asinh(e))/l)*(d-p-2*u)}`),i=e.at(-1)===null?`M${f(e.length-1)-3} ${u-3}l6 6m0 -6l-6 6`:``;return(0,n.JW)`<g stroke=${t}>
            <polyline points=${r.join(` `)} stroke-dasharray=${s??`none`} /><path d=${i} />
          </g>`})}
      </svg>
      <ul>
        ${e.map(({name:e,color:t,dashes:s})=>(0,n.qy)`<li>
              <svg width="16" height="8" aria-hidden="true">
                <path d="M0 4h16" stroke=${t} stroke-dasharray=${s??`none`} />
              </svg>
              ${e}
            </li>`)}
      </ul>
    </figure>`}static{this.styles=[a.ir,n.AH`
      figure {
        width: ${c}px;
        margin: 0;
        color: var(--muted);
        font-size: 11px;
      }
      svg {
        fill: none;
        stroke-width: 1.6;
      }
      text {
        fill: currentColor;
      }
      .axes {
        stroke: var(--border);
      }
      ul {
        display: flex;
        flex-wrap: wrap;
        gap: 0 10px;
        margin: 0;
        padding: 0;
        line-height: 15px;
        list-style: none;
      }
    `]}};l([(0,r.MZ)({attribute:!1})],g.prototype,`failing`,void 0),l([(0,r.MZ)({attribute:!1})],g.prototype,`trials`,void 0),g=l([r.EM(`tfdbg-trial-chart`)],g)},9716(e,t,s){s.d(t,{ZJ:()=>p,nb:()=>h});var n=s(6161),r=s(5707),i=s(3561),o=s(5550),a=s(6826);s(3355);var l=s(591),c=s(9949),d=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};function h(e,t,s){let r=e.title!==e.name;return{text:`${e.title} ${e.name} ${c.c2(e)}`,isCurrent:t,pick:s,content:(0,n.qy)`
      ${l.R(e.title,`name wide`)}
      ${r?n.s6:(0,n.qy)`<span class="aside muted">${i.fU(e.start_time)}</span>`}
      <tfdbg-verdict-badge style="width: 90px" .status=${c.c2(e)}></tfdbg-verdict-badge>
      <span class="aside muted" style="width: 56px">${function(e){return e.state===`reading`?e.progress?`${i.Vu(e)} read`:`waiting`:e.state===`failed`?`failed`:e.running?`recording`:e.unfinished?`no end`:`read`}(e)}</span>
    `}}let p=n.AH`
  :host {
    flex: none;
    max-width: 35%;
  }
  tfdbg-menu::part(opener) {
    gap: 10px;
    height: 32px;
    padding: 0 8px 0 12px;
    border: 1px solid var(--border);
    border-radius: 8px;
    background: var(--surface);
  }
  tfdbg-menu::part(opener):hover {
    background: var(--hover);
  }
  .name {
    font-weight: 500;
  }
`,u=class extends o.Y{render(){let{overview:e,run:t}=this.store;return!e||!t?n.s6:(0,n.qy)`<tfdbg-menu
      label="Runs"
      .items=${()=>e.runs.map(e=>h(e,e===t,()=>this.store.open({run:e.name})))}
    >
      <span class="muted">Run</span>
      ${l.R(t.title,`name`)}
      <tfdbg-verdict-badge .status=${c.c2(t)}></tfdbg-verdict-badge>
    </tfdbg-menu>`}updated(){if(this.store.take(`pick-run`))this.renderRoot.querySelector(`tfdbg-menu`)?.open()}static{this.styles=[a.ir,p]}};u=d([r.EM(`tfdbg-run-picker`)],u)},2343(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(3561),a=s(5550),l=s(6826),c=s(4329);s(7546),s(495),s(9716);var d=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let h=class extends a.Y{render(){let{run:e}=this.store;return(0,r.qy)`
      <tfdbg-run-picker></tfdbg-run-picker>
      <tfdbg-compare-picker></tfdbg-compare-picker>
      ${e&&e.state!==`failed`?[this.renderFacts(e),this.renderAlerts(e)]:(0,r.qy)`<span class="facts"></span>`}
      <tfdbg-page-actions></tfdbg-page-actions>
    `}renderFacts(e){let t=e.traces?` · ${o.pq(e.traces,`graph trace`)}`:``,s=o.pq(e.executions,`execution`)+t,n=[...function({excerpt:e,guarded:t,windowed:s,modes:n,alerts:r}){return e?[e]:t&&!r?[`The guard checked results and variables`]:t?[`The guard’s replay of the step that failed`]:s?[`tfdbg.record: healthy steps in between are checked and left out`]:n}(e),s+o.wv(e)];return(0,r.qy)`
      ${function({running:e,unfinished:t,paused:s,last_step:n,modified:i}){let a=n===null?void 0:`step ${o.B4(n)}`;if(s)return(0,r.qy)`<span class="tag" title="The records end where the program was paused">Paused</span>`;if(e)return(0,r.qy)`<span class="tag" title="This run is still being written"
      >Recording${a&&` · ${a} checked`}</span
    >`;if(!t)return a?(0,r.qy)`<span class="tag" title="The last step that was checked">Ended after ${a}</span>`:r.s6;let l=`Last written to at ${o.fU(i)}. The program is busy or idle, or it was killed.`;return(0,r.qy)`<span class="tag" title=${l}>No end yet${a&&` · ${a} checked`}</span>`}(e)}
      <p class="facts muted clip" title=${e.excerpt??(e.windowed&&!e.guarded?`tfdbg.record checks every step. It keeps the first, those around each new NaN or Inf, and the last, so step numbers can jump.`:r.s6)}>
        ${n.join(` · `)}
      </p>
    `}renderAlerts(e){if(!e.alerts)return r.s6;let{detail:t}=this.store,s=t?.alert_position??null,i=s===null?o.pq(e.alerts,`alert`):`Alert ${o.B4(s+1)} of ${o.B4(Math.max(e.alerts,s+1))}`,a=e=>e?()=>this.store.reveal(e):void 0;return(0,r.qy)`
      <nav aria-label="Alerts">
        <span role="status" title="An alert is any execution or trace that holds NaN or Inf"
          >${i+(o.P$(e)||o.wv(e))}</span
        >
        ${c.g(n.LyG,`Previous alert`,a(t?.previous_alert))}
        ${c.g(n.mI8,`Next alert`,a(t?.next_alert))}
      </nav>
    `}static{this.styles=[l.ir,r.AH`
      :host {
        display: flex;
        align-items: center;
        gap: 8px;
      }
      .facts {
        flex: 1;
        margin-left: 4px;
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
    `]}};h=d([i.EM(`tfdbg-run-toolbar`)],h)},5890(e,t,s){s.d(t,{O1:()=>l,lY:()=>o,xl:()=>a});var n=/*#__PURE__*/s(9165),r=s(6161),i=s(4329);function o(e,t,s){return(0,r.qy)`<div
    popover
    role="dialog"
    aria-labelledby="title"
    @beforetoggle=${({newState:e})=>e===`closed`&&s()}
  >
    <div class="heading">
      <h2 id="title">${e}</h2>
      ${i.g(n.hyP,`Close`,s)}
    </div>
    ${t}
  </div>`}function a(e,t){let s=e.querySelector(`[popover]:not(:popover-open)`);return s?.style.setProperty(`--top`,`${t.getBoundingClientRect().bottom+4}px`),s?.showPopover(),s!==null}function l(e){e.querySelector(`[popover]:focus-within`)?.dispatchEvent(new Event(`release-focus`,{bubbles:!0,composed:!0}))}let c=r.AH`
  [popover]:popover-open {
    display: flex;
    flex-direction: column;
    gap: 12px;
    inset: var(--top) 12px auto auto;
    width: min(540px, 100vw - 24px);
    max-height: calc(100vh - var(--top) - 12px);
    margin: 0;
    padding: 10px 16px 16px;
    border: 1px solid var(--border);
    border-radius: 10px;
    background: var(--surface);
    color: inherit;
    box-shadow: var(--shadow);
    overflow-wrap: anywhere;
  }
  .heading {
    display: flex;
    align-items: center;
    justify-content: space-between;
    margin: 0 -8px -6px 0;
  }
  h2 {
    font-size: 16px;
    font-weight: 500;
  }
`;s.d(t,[`zI`,0,c])},5267(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(9831),a=/*#__PURE__*/s(4606),l=s(5550),c=s(6826),d=s(4329);s(3355);var h=s(5890),p=s(6796),u=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};function f(e,t,s,n){return{text:t,content:(0,r.qy)`${d.K(e)}<span class="wide">${t}</span><span class="aside muted">${s}</span>`,pick:n,isCurrent:!1}}let g=class extends l.Y{render(){let e=(0,r.qy)`<input readonly aria-label="Link" .value=${this.link??``} />`;return(0,r.qy)`
      <tfdbg-menu label="Share" .items=${()=>this.items()}>${d.K(n.noq)}Share</tfdbg-menu>
      <tfdbg-share-panel></tfdbg-share-panel>
      ${this.link?h.lY(`Copy this link`,e,()=>this.closeLink()):r.s6}
    `}firstUpdated(){let e=this.renderRoot.querySelector(`tfdbg-menu`);this.addEventListener(`release-focus`,()=>e?.renderRoot.querySelector(`button`)?.focus())}updated(){if(this.store.take(`copy-link`))this.copyLink();if(h.xl(this.renderRoot,this))this.renderRoot.querySelector(`input`)?.select()}items(){let{markdown:e,report:t,pack:s}=p.y;return[f(n.YBz,`Copy link`,`to this place`,()=>void this.copyLink()),f(n.wMw,`${e.title}…`,`for a bug report`,()=>this.panel.open(`markdown`)),f(n.Iik,`${t.title}…`,`opens in any browser`,()=>this.panel.open(`report`)),f(n.QUk,`${s.title}…`,`opens in TensorBoard`,()=>this.panel.open(`pack`))]}closeLink(){h.O1(this.renderRoot),this.link=void 0}async copyLink(){let e=o.ci(this.store.placeToShare);await a.D(e)?this.store.showHint(`Link copied. It opens this place for anyone who serves the same logdir.`):this.link=e}static{this.styles=[c.ir,c.EB,h.zI,r.AH`
      :host {
        display: flex;
        --menu-width: 360px;
      }
      tfdbg-menu::part(opener) {
        height: 32px;
        padding: 0 6px 0 10px;
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
      }
      tfdbg-menu::part(opener):hover {
        background: var(--hover);
      }
    `]}};u([(0,i.wk)()],g.prototype,`link`,void 0),u([(0,i.P)(`tfdbg-share-panel`)],g.prototype,`panel`,void 0),g=u([i.EM(`tfdbg-share-menu`)],g)},6796(e,t,s){var n=s(6161),r=s(5707),i=s(4192),o=s(5248),a=s(792),l=/*#__PURE__*/s(4606),c=s(3561),d=s(5550),h=s(6826),p=s(5890),u=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let f={markdown:{title:`Copy as Markdown`,about:`The findings as text, for an issue or a chat.`},report:{title:`Download a report`,about:`One HTML file with the findings and their evidence. It opens offline.`},pack:{title:`Download a pack`,about:`A small logdir in one zip file. TensorBoard and tfdbg open it as it is.`}},g={no_source:`Leave out source text`,no_values:`Leave out tensor values`,anonymize:`Anonymize hosts and users`,with_batch:`Include the failing batch`},m=class extends d.Y{constructor(){super(...arguments),this.chosen=[],this.attempt=0,this.isSaving=!1,this.notice=``,this.isAsking=!1}open(e){this.form=e,this.answer=void 0,this.notice=``,this.attempt++}close(){p.O1(this.renderRoot),this.form=void 0}get offered(){let e=this.store.diagnosis?.files.some(e=>e.endsWith(`/batch.npz`));return[`no_source`,`no_values`,`anonymize`,...this.form===`pack`&&e?[`with_batch`]:[]]}isRuledOut(e){return e===`with_batch`&&this.chosen.includes(`no_values`)}get wanted(){let{form:e,store:t}=this;if(!e||!t.run)return;let s=this.offered.filter(e=>this.chosen.includes(e)&&!this.isRuledOut(e)),n={run:t.run.name,form:e,options:s};return{order:n,key:JSON.stringify([n,t.run.start_time,this.attempt])}}get current(){return this.answer?.key===this.wanted?.key?this.answer:void 0}render(){let{form:e,wanted:t,current:s}=this;if(!e||!t)return n.s6;let r=(0,n.qy)`
      <p class="muted">${f[e].about}</p>
      <div class="options" role="group" aria-label="Options">
        ${this.offered.map(e=>this.renderOption(e,t.order.options.includes(e)))}
      </div>
      <div class="preview" role="region" aria-label="Preview" aria-busy=${!s} tabindex="0">
        ${this.renderPreview()}
      </div>
      ${this.notice?(0,n.qy)`<p role="alert">${this.notice}</p>`:n.s6} ${this.renderFooter(e)}
    `;return p.lY(f[e].title,r,()=>this.close())}updated(){if(p.xl(this.renderRoot,this))this.renderRoot.querySelector(`input`)?.focus();let{wanted:e}=this;if(e&&!this.current&&!this.isAsking)this.askFor(e)}renderOption(e,t){return(0,n.qy)`<label>
      <input type="checkbox" .checked=${(0,i.V)(t)} ?disabled=${this.isRuledOut(e)} @change=${()=>{this.chosen=t?this.chosen.filter(t=>t!==e):[...this.chosen,e],this.notice=``}} />
      ${g[e]}
    </label>`}renderPreview(){let{preview:e,error:t}=this.answer??{};return t?(0,n.qy)`<p role="alert">${t}</p>
        <button class="chip" @click=${()=>this.attempt++}>Try again</button>`:!e?(0,n.qy)`<p class="muted">Working out what it will hold…</p>`:e.text!==null?(0,n.qy)`<pre class="mono">${e.text}</pre>`:(0,n.qy)`${this.renderEntries(`It will hold`,e.held)} ${this.renderEntries(`Left out`,e.left_out)}`}renderEntries(e,t){return t.length?(0,n.qy)`<h3 class="label">${e}</h3>
      <ul aria-label=${e}>
        ${t.map(({text:e,details:t})=>(0,n.qy)`<li>${e}${t.map(e=>(0,n.qy)`<p class="muted">${e}</p>`)}</li>`)}
      </ul>`:n.s6}renderFooter(e){let{order:t,preview:s}=this.current??{},r=t&&s&&!this.isSaving?()=>void this.share(t,s):void 0,i=s&&`${s.file_name}, ${c.B4(Math.ceil(s.size/1e3))} kB`;return(0,n.qy)`<footer>
      <span class="muted">${e===`markdown`?n.s6:i}</span>
      <button class="chip" aria-disabled=${!r} @click=${r}>
        ${e===`markdown`?`Copy`:this.isSaving?`Downloading…`:`Download`}
      </button>
    </footer>`}async askFor(e){this.isAsking=!0;let t=await a.n(e.order).then(t=>({...e,preview:t}),t=>({...e,error:o.zR(t).message}));this.isAsking=!1;if(t.key===this.wanted?.key)this.answer=t;this.requestUpdate()}share(e,t){return t.text===null?this.download(e,t):this.copy(t.text)}async copy(e){if(await l.D(e)){this.close(),this.store.showHint(`Markdown copied.`);return}this.notice=`The browser does not let this page copy. The text is selected, so copy it with the keyboard.`;let t=this.renderRoot.querySelector(`pre`);if(t)getSelection()?.selectAllChildren(t)}async download(e,t){let{attempt:s}=this;this.isSaving=!0;try{!function(e,t){let s=Object.assign(document.createElement(`a`),{href:URL.createObjectURL(e),download:t});s.click(),setTimeout(()=>URL.revokeObjectURL(s.href),6e4)}(await a.t(e,t),t.file_name);if(s===this.attempt)this.close();this.store.showHint(`${t.file_name} is being saved.`)}catch(e){this.notice=`Nothing was downloaded. ${o.zR(e).message}`;if(!this.form)this.store.showHint(this.notice);this.attempt++}this.isSaving=!1}static{this.styles=[h.ir,h.EB,p.zI,n.AH`
      .options {
        display: grid;
        grid-template-columns: repeat(auto-fit, minmax(210px, 1fr));
        gap: 6px 12px;
      }
      label {
        display: flex;
        align-items: center;
        gap: 8px;
      }
      label:has(:disabled) {
        color: var(--muted);
      }
      input {
        height: auto;
        margin: 0;
        outline-offset: 2px;
        accent-color: var(--accent-text);
      }
      .preview {
        flex: 0 1 340px;
        min-height: 80px;
        overflow: auto;
        padding: 10px 12px;
        border: 1px solid var(--border);
        border-radius: 6px;
        background: var(--inset);
      }
      .preview[aria-busy='true'] :is(pre, h3, ul) {
        opacity: 0.5;
      }
      .preview .chip {
        margin-top: 8px;
      }
      pre {
        white-space: pre-wrap;
      }
      ul {
        padding-left: 16px;
        list-style: disc;
      }
      li {
        margin-top: 3px;
      }
      ul + h3 {
        margin-top: 12px;
      }
      footer {
        display: flex;
        align-items: center;
        justify-content: space-between;
        gap: 16px;
      }
      footer .chip {
        flex: none;
        height: 32px;
        padding: 0 16px;
        border-color: var(--accent);
        background: var(--selected);
        font-size: 13px;
        font-weight: 500;
      }
      footer .chip[aria-disabled='true'] {
        opacity: 0.5;
        cursor: default;
      }
    `]}};u([(0,r.wk)()],m.prototype,`form`,void 0),u([(0,r.wk)()],m.prototype,`chosen`,void 0),u([(0,r.wk)()],m.prototype,`answer`,void 0),u([(0,r.wk)()],m.prototype,`attempt`,void 0),u([(0,r.wk)()],m.prototype,`isSaving`,void 0),u([(0,r.wk)()],m.prototype,`notice`,void 0),m=u([r.EM(`tfdbg-share-panel`)],m),s.d(t,[`y`,0,f])},4837(e,t,s){var n=s(6161),r=s(5707),i=s(5248),o=s(3561),a=s(5550),l=s(6826),c=/*#__PURE__*/s(2528),d=s(7115),h=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let p=class extends a.Y{constructor(){super(...arguments),this.ops=this.resource(i.FH.lineOps)}willUpdate(){let e=this.store.selectedRef;this.ask(this.ops,e===void 0?void 0:{ref:e,file:this.place.fileIndex,line:this.place.line})}render(){let{store:e,place:t}=this,{latest:s,error:r}=this.ops;if(r)return(0,n.qy)`<p class="message">${r.message}</p>`;if(!s)return n.s6;let i=s.total-s.rows.length,a=s.rows.find(({event:t})=>t.ref===e.selectedRef)??s.rows[0],l=t.cell===null?`${t.file}:${t.line}`:o.j$(t);return(0,n.qy)`
      <ul aria-label="Ops of the line" aria-busy=${!this.ops.current} @keydown=${c.U({activate:!0})}>
        ${s.rows.map(s=>(0,n.qy)`<li>
              <button
                class="row"
                aria-current=${s.event.ref===e.selectedRef}
                tabindex=${s===a?0:-1}
                @click=${()=>(s=>{e.pickLine(t),e.reveal(s,{keepLine:!0})})(s.event.ref)}
              >
                ${d.N(s)}
              </button>
            </li>`)}
      </ul>
      <p class="row foot muted">
        <span class="clip">${i?`and ${o.B4(i)} more`:`${o.pq(s.total,`op`)} in this step`}</span>
        <button class="chip" @click=${()=>e.showEvents({line:l})}>Show its events in all steps</button>
      </p>
    `}static{this.styles=[l.ir,l.bH,l.EB,d.T,n.AH`
      :host {
        overflow: hidden auto;
        scrollbar-width: thin;
        scrollbar-color: var(--finite) transparent;
      }
      .foot {
        justify-content: space-between;
        min-height: 36px;
        font-size: 12px;
      }
      .chip {
        flex: none;
        color: var(--text);
      }
    `]}};h([(0,r.MZ)({attribute:!1})],p.prototype,`place`,void 0),p=h([r.EM(`tfdbg-line-ops`)],p)},9290(e,t,s){var n=s(6161),r=s(5707),i=s(5248),o=s(3561),a=s(216),l=s(5550),c=s(6826);s(3355);var d=s(591),h=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let p=[],u=class extends l.Y{constructor(){super(...arguments),this.editorFailed=!1,this.file=new a.F(i.FH.sourceFile,()=>this.requestUpdate(),e=>e.lines.length>0),this.files=this.resource(i.FH.files),this.marks=this.resource(i.FH.lineMarks)}firstUpdated(){Promise.all([s.e(`codemirror`),s.e(`source-editor`)]).then(()=>s(1153)).catch(()=>this.editorFailed=!0)}get frameKey(){let{detail:e,framePosition:t,line:s}=this.store;return[e?.event.ref,t,s?.file,s?.line].join(` `)}get shown(){let{line:e}=this.store,t=this.files.latest?.files.find(({path:t})=>t===e?.file),s=e&&t?f(t,e.line):this.store.frame,n=this.opened?.frameKey===this.frameKey?this.opened.entry:void 0;return n&&n.index!==s?.file_index?f(n,null):s}willUpdate(){let[e,t]=[this.shown?.file_index??null,this.store.selectedRef];this.ask(this.file,e===null?void 0:{index:e}),this.ask(this.marks,e===null||t===void 0?void 0:{file:e,ref:t}),this.ask(this.files,{})}render(){let{shown:e}=this,t=this.files.latest?.files??[];return(0,n.qy)`
      <header>
        <tfdbg-menu label="Source files" .items=${()=>t.map(e=>this.itemOf(e))}>
          <h2 class="clip">${(e&&o.j$(e))??`Source`}</h2>
        </tfdbg-menu>
        ${e?d.R(o.pS(e),`path muted`):n.s6}
      </header>
      ${this.renderText()}
    `}itemOf(e){let t={file:e.path,cell:e.cell,line:null},[s=``,r]=[o.j$(t),o.pS(t)];return{text:r||s,group:e.user?`Your files`:`Libraries`,isCurrent:e.index===this.shown?.file_index,pick:()=>this.opened={entry:e,frameKey:this.frameKey},content:(0,n.qy)`<span class="name">${s}</span>${d.R(r,`wide muted`)}`}}renderText(){let{shown:e,store:t}=this,{current:s,error:r}=this.file;if(!e)return g(t.detail?`This op has no recorded stack, so there is no source to show.`:`Select ${t.hasTimeline?`an event`:`a cell`} to see the code that made it.`);if(this.editorFailed)return g(`The source viewer could not be loaded. Reload the page to try again.`);let{file_index:o,file:a,cell}=e;if(s?.lines.length&&o!==null&&a!==null){let r=this.marks.latest;return(0,n.qy)`<tfdbg-source-editor
        .lines=${s.lines}
        .line=${e.line}
        .picked=${t.pickedLine?.fileIndex===o?t.pickedLine.line:null}
        .marks=${r?.file===o?r.marks:p}
        .onPick=${e=>t.pickLine({fileIndex:o,file:a,cell,line:e})}
      ></tfdbg-source-editor>`}return s||o===null||r instanceof i.fk?t.run?.excerpt?g(`The text of this file was not recorded, or this pack leaves it out.`):g(`The text of this file was not recorded.${t.run?.windowed?``:` TensorFlow keeps only the files that it can open while the program runs. tfdbg.record also keeps notebook cells.`}`):r?g(r.message):n.s6}static{this.styles=[c.ir,c.d2,n.AH`
      header {
        padding-left: 6px;
      }
      .path {
        flex: 1 1 0;
        font-size: 12px;
        text-align: right;
      }
      tfdbg-source-editor {
        flex: 1;
        min-height: 0;
      }
    `]}};h([(0,r.wk)()],u.prototype,`editorFailed`,void 0),h([(0,r.wk)()],u.prototype,`opened`,void 0),u=h([r.EM(`tfdbg-source-pane`)],u);function f({path:e,index:t,cell},s){return{file:e,file_index:t,cell,line:s}}function g(e){return(0,n.qy)`<p class="message">${e}</p>`}},4149(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(3561),a=s(5550),l=s(6826),c=/*#__PURE__*/s(2528),d=s(4329),h=s(591),p=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let u=class extends a.Y{constructor(){super(...arguments),this.isScrolled=!1}render(){let{detail:e}=this.store,t=[...e?.stack.entries()??[]],s=t.filter(([,e])=>e.user),i=t.filter(([,e])=>!e.user),a=this.isUnfolded??i.some(([e])=>e===this.store.framePosition);return(0,r.qy)`
      ${t.length?(0,r.qy)`<div class="body" @scroll=${()=>this.isScrolled=!0} @keydown=${c.U({activate:!0})}>
              <ol aria-label="Your frames">
                ${s.map(([e,t])=>this.renderFrame(t,e))}
              </ol>
              ${i.length?(0,r.qy)`<details ?open=${a}>
                      <summary class="row" @click=${e=>this.toggle(e,a)}>
                        ${d.K(n.mI8)} ${o.pq(i.length,`library frame`)}
                      </summary>
                      <ol aria-label="Library frames">
                        ${a?i.map(([e,t])=>this.renderFrame(t,e)):r.s6}
                      </ol>
                    </details>`:r.s6}
            </div>`:(0,r.qy)`<p class="message">${e?`The recording holds no stack for this op.`:r.s6}</p>`}
    `}updated(){let e=this.store.detail?.event.ref;if(e!==this.shownRef&&this.isScrolled)this.renderRoot.querySelector(`.body`)?.scrollTo(0,0);this.shownRef=e}toggle(e,t){e.preventDefault(),this.isUnfolded=!t}renderFrame(e,t){return(0,r.qy)`<li>
      <button
        class="row"
        aria-current=${t===this.store.framePosition}
        title=${o.pS(e)||r.s6}
        @click=${()=>this.store.selectFrame(t)}
      >
        <strong class="clip">${e.function??`Frame not recorded`}</strong>
        <code class="muted clip">${e.code?.trim()}</code>
        ${h.R(o.j$(e)??``,`mono muted`)}
      </button>
    </li>`}static{this.styles=[l.ir,l.EB,l.CJ,l.bH,r.AH`
      .body {
        overflow: auto;
      }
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
    `]}};p([(0,i.wk)()],u.prototype,`isUnfolded`,void 0),u=p([i.EM(`tfdbg-stack-list`)],u)},91(e,t,s){var n=s(6161),r=s(5707),i=s(3561),o=s(5550),a=s(6826),l=s(8140);s(4837),s(4149);var c=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let d=class extends o.Y{constructor(){super(...arguments),this.tab=`stack`}get line(){let{file_index:e=null,file:t=null,cell=null,line:s=null}=this.store.frame??{};return this.store.pickedLine??(e!==null&&t!==null&&s?{fileIndex:e,file:t,cell,line:s}:void 0)}willUpdate(){let{pickedLine:e}=this.store;if(e&&e!==this.picked)this.tab=`line`;this.picked=e}render(){let{line:e}=this,t=e?this.tab:`stack`,s=[[`stack`,`Stack`]];if(e)s.push([`line`,`Ops of ${i.j$(e)??``}`]);return(0,n.qy)`
      <header>${l.g(`Stack or line`,s,t,e=>this.tab=e)}</header>
      <div id="panel" role="tabpanel" aria-labelledby=${t}>
        ${t===`stack`?(0,n.qy)`<tfdbg-stack-list></tfdbg-stack-list>`:n.s6}
        ${t===`line`&&e?(0,n.qy)`<tfdbg-line-ops .place=${e}></tfdbg-line-ops>`:n.s6}
      </div>
    `}static{this.styles=[a.ir,a.d2,a.qJ]}};c([(0,r.wk)()],d.prototype,`tab`,void 0),d=c([r.EM(`tfdbg-stack-pane`)],d)},476(e,t,s){s.d(t,{v:()=>i});let n=/(-?\d+\.\d+)(e[+-]\d+)?/g,r=14;function i(e){return e.startsWith(`"`)?e:e.replace(n,(e,t,s=``)=>e.length>r?`${t.slice(0,Math.max(t.indexOf(`.`)+2,r-s.length-1))}…${s}`:e)}},5554(e,t,s){s.d(t,{J:()=>i});var n=/*#__PURE__*/s(783);let r=-1;class i{constructor(e,t,s,n){this.shape=e,this.at=t,this.rowAxis=s,this.columnAxis=n}static through(e,t){let s=[...e.keys()],[n=r,o=r]=[...s.filter(t=>e[t]===1),...s.filter(t=>e[t]!==1)].slice(-2).sort((e,t)=>e-t);return new i(e,t??e.map(()=>0),n,o)}static parse(e,t){let[,s,...n]=/^([\d.]*)_(-1|\d+)_(-1|\d+)$/.exec(e??``)??[],[o=r,a=r]=n.map(Number),l=new Set([o,a].filter(e=>e in t)),c=s?s.split(`.`).map(Number):[];return c.length===t.length&&l.size===Math.min(2,t.length)&&o in t?new i(t,c,o,t.length>1?a:r).focusing(c):void 0}toString(){return[this.at.join(`.`),this.rowAxis,this.columnAxis].join(`_`)}get rows(){return this.shape[this.rowAxis]??1}get columns(){return this.shape[this.columnAxis]??1}get row(){return this.at[this.rowAxis]??0}get column(){return this.at[this.columnAxis]??0}plane(e){return{tensor:e,at:this.movedTo(0,0).at.join(),row_axis:this.rowAxis,column_axis:this.columnAxis}}focusing(e){let t=e.map((e,t)=>n.q(e,0,(this.shape[t]??1)-1));return new i(this.shape,t,this.rowAxis,this.columnAxis)}movedTo(e,t){return this.focusing(this.at.map((s,n)=>n===this.rowAxis?e:n===this.columnAxis?t:s))}showing(e,t){let{shape:s,at:n,rowAxis:r,columnAxis:o}=this;return e===`rows`?new i(s,n,t,t===o?r:o):new i(s,n,t===r?o:r,t)}}},4090(e,t,s){var n=s(6161),r=s(5707),i=/*#__PURE__*/s(4082),o=s(3561),a=/*#__PURE__*/s(5461),l=/*#__PURE__*/s(3100),c=/*#__PURE__*/s(1984),d=s(6826),h=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};function p({values:e}){let[t,s]=[0,0];for(let n of e.flat())[t,s]=[Math.min(t,n??0),Math.max(s,n??0)];return[t,s]}let u=class extends n.WF{constructor(){super(...arguments),this.size=new l.M(this),this.painted=new i.Mq}render(){let{slice:e,heatmap:t}=this,{block_rows:s,block_columns:r}=t,[i,l]=p(t),c=(e,t)=>`${100*e/t}%`,d=`left: ${c(e.column+.5,e.columns)}; top: ${c(e.row+.5,e.rows)};\n      width: ${c(1,e.columns)}; height: ${c(1,e.rows)}`;return(0,n.qy)`
      <div class="plot">
        <canvas
          role="img"
          aria-label="Heatmap of ${o.B4(e.rows)} by ${o.B4(e.columns)} elements"
          @click=${this.onClick}
        ></canvas>
        <div class="focus" style=${d}></div>
      </div>
      <p class="muted">
        ${i<0?(0,n.qy)`${a.Fl(i,2)}<span class="ramp cool"></span>`:n.s6}0
        ${l>0?(0,n.qy)`<span class="ramp warm"></span>${a.Fl(l,2)}`:n.s6}
        ${s*r>1?(0,n.qy)`<span class="block clip"
                >largest of each ${o.B4(s)}×${o.B4(r)}</span
              >`:n.s6}
      </p>
    `}onClick({offsetX:e,offsetY:t}){let{slice:s,canvas:n}=this,[r,i]=[s.rows*t/n.clientHeight,s.columns*e/n.clientWidth];this.onMove(s.movedTo(Math.floor(r),Math.floor(i)))}updated(){let{heatmap:e,slice:t}=this,[s,n]=[this.size.width,this.size.height-20];if(!this.painted.isStale(e,s,n))return;let r=i.Kp(this.canvas,s,n);if(!r)return;let{context:o,theme:a}=r,[l,d]=p(e),[h,u]=[s*e.block_columns/t.columns,n*e.block_rows/t.rows],f=(e,t,r=0)=>{let[i,o]=[Math.round(t*h),Math.round(e*u)],[a,l]=[Math.round((t+1)*h)-i,Math.round((e+1)*u)-o];return[Math.min(i,s-r),Math.min(o,n-r),Math.max(a,r),Math.max(l,r)]};e.values.forEach((e,t)=>e.forEach((e,s)=>{if(e)o.globalAlpha=.08+.62*Math.abs(e)/Math.max(-l,d),o.fillStyle=a(e<0?`cool`:`warm`),o.fillRect(...f(t,s))})),o.globalAlpha=1,o.textAlign=`center`,e.states.forEach((e,t)=>e.forEach((e,s)=>{if(!e)return;let[n,r,i,l]=f(t,s,4);o.fillStyle=a(c.L(e).color),o.fillRect(n,r,i,l),o.fillStyle=a(`surface`);if(i>=26&&l>=12)o.fillText(c.L(e).label,n+i/2,r+l/2);else if(Math.min(i,l)>=4)o.fillRect(n+i/2-1,r+l/2-1,2,2)}))}static{this.styles=[d.ir,n.AH`
      :host {
        display: grid;
        grid-template: minmax(0, 1fr) ${20}px / minmax(0, 1fr);
      }
      .plot {
        position: relative;
        outline: 1px solid var(--border);
      }
      canvas {
        position: absolute;
        width: 100%;
        height: 100%;
        cursor: crosshair;
      }
      .focus {
        position: absolute;
        min-width: 8px;
        min-height: 8px;
        outline: 2px solid var(--accent);
        translate: -50% -50%;
        pointer-events: none;
      }
      p {
        display: flex;
        align-items: center;
        gap: 4px;
        padding-top: 4px;
        font-size: 11px;
        white-space: nowrap;
      }
      .ramp {
        flex: none;
        width: 28px;
        height: 8px;
        opacity: 0.7;
      }
      .cool {
        background: linear-gradient(90deg, var(--cool), transparent);
      }
      .warm {
        background: linear-gradient(90deg, transparent, var(--warm));
      }
      .block {
        margin-left: auto;
      }
    `]}};h([(0,r.MZ)({attribute:!1})],u.prototype,`heatmap`,void 0),h([(0,r.MZ)({attribute:!1})],u.prototype,`slice`,void 0),h([(0,r.MZ)({attribute:!1})],u.prototype,`onMove`,void 0),h([(0,r.MZ)({attribute:!1})],u.prototype,`look`,void 0),h([(0,r.P)(`canvas`)],u.prototype,`canvas`,void 0),u=h([r.EM(`tfdbg-tensor-heatmap`)],u)},3094(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=/*#__PURE__*/s(1926),a=/*#__PURE__*/s(1681),l=s(5248),c=/*#__PURE__*/s(783),d=s(3561),h=/*#__PURE__*/s(3100),p=s(5550),u=s(6826),f=s(4329),g=/*#__PURE__*/s(476),m=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let[v,y,w,x]=[22,56,7,10],[b,$]=[16,8],k={NaN:`nan`,"-Inf":`neg_inf`,"+Inf":`pos_inf`};function _(e,t,s){let n=c.q(e,t-s+1,t);return Math.abs(n-e)<=1?n:t-Math.floor(s/2)}function q({dtype:e,min:t,max:s}){let n=Math.log10(Math.max(1,Math.abs(t??0),Math.abs(s??0)))+2;return Math.max(6,Math.ceil(e===`string`||e?.startsWith(`complex`)?32:e?.includes(`float`)?14:n))*w+x}let R=class extends p.Y{constructor(){super(...arguments),this.tensor=``,this.corner={row:0,column:0},this.size=new h.M(this),this.cells=this.resource(l.FH.cells)}get room(){return{rows:c.q(Math.floor(this.size.height/v)-2,1,Math.min(this.slice.rows,4*b)),columns:c.q(Math.floor((this.size.width-y)/q(this.health)),1,Math.min(this.slice.columns,4*$))}}get first(){return{row:Math.round(this.corner.row),column:Math.round(this.corner.column)}}willUpdate(){let{slice:e,room:t}=this,{row:s,column:n}=this.corner,r=JSON.stringify([e,t]);if(r!==this.revealed)this.revealed=r,[s,n]=[_(this.first.row,e.row,t.rows),_(this.first.column,e.column,t.columns)];this.corner={row:c.q(s,0,e.rows-t.rows),column:c.q(n,0,e.columns-t.columns)};let i=(e,t)=>Math.max(0,Math.floor(e/t)-1)*t;this.ask(this.cells,{...e.plane(this.tensor),row:i(this.first.row,b),rows:t.rows+3*b,column:i(this.first.column,$),columns:t.columns+3*$})}render(){let{slice:e,room:t,first:s}=this,[i,l]=[(0,a.y)(s.row,s.row+t.rows),[...(0,a.y)(s.column,s.column+t.columns)]];if(this.cells.error)return(0,r.qy)`<p class="message" role="alert">The elements could not be loaded. ${this.cells.error.message}</p>`;let c=l.includes(e.column)&&e.row>=s.row&&e.row<s.row+t.rows;return(0,r.qy)`<header class="muted">
        <span class="value mono clip" title="The selected element, in full"
          >${this.textAt(e.row,e.column)}</span
        >
        ${this.renderPager(`row`,n.Fb5,n.W5x)}
        ${this.renderPager(`column`,n.LyG,n.mI8)}
      </header>
      <table
        role="grid"
        tabindex="0"
        aria-label="Elements"
        aria-rowcount=${e.rows+1}
        aria-colcount=${e.columns+1}
        aria-busy=${!this.cells.current}
        aria-activedescendant=${c?`at-${e.row}-${e.column}`:r.s6}
        style="max-width: ${y+t.columns*1.6*q(this.health)}px"
        @keydown=${this.onKeyDown}
        @wheel=${this.onWheel}
      >
        <tr aria-rowindex="1">
          <td class="index"></td>
          ${l.map(t=>(0,r.qy)`<th scope="col">${e.columnAxis<0?`value`:d.B4(t)}</th>`)}
        </tr>
        ${(0,o.T)(i,e=>(0,r.qy)`<tr aria-rowindex=${e+2}>
              <th scope="row">${d.B4(e)}</th>
              ${l.map(t=>this.renderCell(e,t))}
            </tr>`)}
      </table>`}renderPager(e,t,s){let[n,i,o]=[this.first[e],this.room[`${e}s`],this.slice[`${e}s`]];if(i>=o)return r.s6;let a=t=>()=>this.corner={...this.corner,[e]:n+t},l=i>1?`s ${d.B4(n)}–${d.B4(n+i-1)}`:` ${d.B4(n)}`;return(0,r.qy)`<span class="pager">
      ${e===`row`?`Row`:`Column`}${l} of ${d.B4(o)}
      ${f.g(t,`Earlier ${e}s`,n>0?a(-i):void 0)}
      ${f.g(s,`More ${e}s`,n+i<o?a(i):void 0)}
    </span>`}textAt(e,t){let{latest:s,latestParams:n}=this.cells;return(JSON.stringify({...n,...this.slice.plane(this.tensor)})===JSON.stringify(n)?s?.values[e-s.row]?.[t-s.column]:void 0)??``}renderCell(e,t){let{slice:s}=this,n=this.textAt(e,t),i=k[n]??(/^\(.*(NaN|Inf)/.test(n)?`nan`:/^-?0(\.0)?$/.test(n)?`muted`:``);return(0,r.qy)`<td
      id="at-${e}-${t}"
      role="gridcell"
      class=${i}
      title=${n}
      aria-colindex=${t+2}
      aria-selected=${e===s.row&&t===s.column}
      @click=${()=>this.onMove(s.movedTo(e,t))}
    >
      ${g.v(n)}
    </td>`}onWheel(e){if(e.ctrlKey)return;e.preventDefault();let[t,s]=e.shiftKey?[0,e.deltaX||e.deltaY]:[e.deltaY,e.deltaX],n=e.deltaMode===WheelEvent.DOM_DELTA_PIXEL?1:v;this.corner={row:this.corner.row+t*n/v,column:this.corner.column+s*n/q(this.health)}}onKeyDown(e){let t={ArrowUp:[-1,0],ArrowDown:[1,0],ArrowLeft:[0,-1],ArrowRight:[0,1],PageUp:[-this.room.rows,0],PageDown:[this.room.rows,0],Home:[-1/0,-1/0],End:[1/0,1/0]}[e.key];if(!t||e.altKey)return;e.preventDefault(),this.onMove(this.slice.movedTo(this.slice.row+t[0],this.slice.column+t[1]))}static{this.styles=[u.ir,u.EB,r.AH`
      :host {
        position: relative;
        display: block;
        overflow: hidden;
      }
      table {
        position: absolute;
        width: 100%;
        border-spacing: 0;
        table-layout: fixed;
        font: 11.5px var(--mono);
      }
      header,
      .pager {
        display: flex;
        align-items: center;
        white-space: nowrap;
      }
      header {
        gap: 8px;
        height: ${v}px;
        font-size: 11px;
      }
      .value {
        flex: 1;
        color: var(--text);
        font-size: 11px;
      }
      .pager .icon-button {
        width: ${v}px;
        height: ${v}px;
        color: var(--text);
      }
      th,
      td {
        height: ${v}px;
        padding: 0 6px 0 0;
        overflow: hidden;
        border-bottom: 1px solid var(--hover);
        text-align: right;
        text-overflow: ellipsis;
        white-space: nowrap;
      }
      th,
      .index {
        background: var(--inset);
        color: var(--muted);
        font: 11px var(--sans);
      }
      .index {
        width: ${y}px;
      }
      [role='gridcell'] {
        cursor: pointer;
      }
      [aria-selected='true'] {
        background: var(--selected);
        box-shadow: inset 0 0 0 1px var(--accent);
      }
      table:focus-visible {
        outline-offset: -1px;
        outline-width: 1px;
      }
      .nan {
        color: var(--nan);
      }
      .neg_inf {
        color: var(--neg_inf);
      }
      .pos_inf {
        color: var(--pos_inf);
      }
      :is(.nan, .neg_inf, .pos_inf) {
        font-weight: 700;
      }
    `]}};m([(0,i.MZ)()],R.prototype,`tensor`,void 0),m([(0,i.MZ)({attribute:!1})],R.prototype,`health`,void 0),m([(0,i.MZ)({attribute:!1})],R.prototype,`slice`,void 0),m([(0,i.MZ)({attribute:!1})],R.prototype,`onMove`,void 0),m([(0,i.wk)()],R.prototype,`corner`,void 0),R=m([i.EM(`tfdbg-tensor-table`)],R)},9705(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(4192),a=s(5248),l=s(3561),c=s(5952),d=/*#__PURE__*/s(5461),h=s(5550),p=s(6826),u=s(2640),f=s(565);s(2608);var g=s(4329),m=s(591),v=/*#__PURE__*/s(5554);s(4090),s(3094);var y=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};function w(e,t){return(0,r.qy)`<p class="message" role="alert">${e} could not be loaded. ${t.message}</p>`}let x=class extends h.Y{constructor(){super(...arguments),this.kept=this.resource(a.FH.tensors),this.summary=this.resource(a.FH.tensor),this.heatmap=this.resource(a.FH.heatmap)}get tensor(){let e=this.kept.current?.tensors??[];return e.find(({id:e})=>e===this.store.setting(`tensor`))??e.find(({own:e})=>e)}willUpdate(){let e=this.store.selectedRef;this.ask(this.kept,e===void 0?void 0:{ref:e});if(!this.kept.latest)this.shown=void 0;if(!this.kept.current)return;let{tensor:t}=this;this.ask(this.summary,t&&{tensor:t.id});let s=this.summary.current;if(!t||s||this.summary.error)this.shown=t&&s&&{tensor:t,summary:s,slice:this.sliceOf(t,s)};this.ask(this.heatmap,this.shown?.slice.plane(this.shown.tensor.id))}sliceOf({id:e},{shape:t,first_bad:s}){let{store:n,shown:r}=this,i=v.J.parse(n.setting(`slice`),t);return i?i:!(r&&r.tensor.id!==e&&r.slice.shape.join()===t.join())||s&&n.setting(`tensor`)!==e?v.J.through(t,s):(queueMicrotask(()=>n.amend({slice:r.slice.toString()})),r.slice)}render(){let{shown:e}=this,t=this.kept.latest;if(this.kept.error)return w(`The list of tensors`,this.kept.error);if(!t)return r.s6;let{error:s}=this.summary,n=!e&&(!this.kept.current||!this.tensor);return(0,r.qy)`${t.tensors.length?this.renderBar(t.tensors):r.s6}
    ${s?w(`The tensor`,s):n?this.renderAbsence(t):e&&this.renderTensor(e.summary,e.tensor.id,e.slice,t.losses)}`}renderAbsence({tensors:e,losses:t}){let{store:s}=this,{run:n,firstHarm:i}=s,o=[...new Set(e.map(({group:e})=>e.toLowerCase().replace(/^at/,`the values at`)))],a=o.length||t.length||n?.modes.includes(`FULL_TENSOR`)||n?.excerpt,l=o.length>0&&i&&i.ref!==s.selectedRef;return(0,r.qy)`<div class="message">
      <strong>
        ${t.length&&!l?t.join(` `):a?`The values of this op were not kept.`:`This recording keeps summaries, not values.`}
      </strong>
      ${t.length&&l?(0,r.qy)`<span>${t.join(` `)}</span>`:r.s6}
      ${n?.excerpt&&(0,r.qy)`<span>A pack holds only the values along its findings, if any.</span>`}
      ${o.length?(0,r.qy)`<span>The list above has ${new Intl.ListFormat(`en`).format(o)}.</span>`:t.length?r.s6:(0,r.qy)`<span>${u.HS}</span>`}
      ${l?(0,r.qy)`<span
              ><button class="chip" @click=${()=>s.selectFinding(i)}>Go to the origin</button></span
            >`:r.s6}
    </div>`}renderBar(e){let{store:t,shown:s}=this,[i,c]=[this.tensor??s?.tensor,s?.summary],d=[...new Set(e.map(({group:e})=>e))],h=({id:e,label:t})=>(0,r.qy)`<option value=${e} .selected=${(0,o.V)(e===i?.id)}>${t}</option>`,p=e=>c?.first_bad?()=>this.seekBad(e):void 0,u=`${i?.op_type??``} ${i?.label??``}`;return(0,r.qy)`<div class="bar">
      ${i&&(0,r.qy)`<h3><span class="clip">${i.op_type??i.group}</span> ${m.R(l.di(i),`muted`)}</h3>`}
      <select
        class="tensors"
        aria-label="Tensor"
        @change=${e=>t.amend({tensor:f.RP(e),slice:void 0})}
      >
        ${i?r.s6:(0,r.qy)`<option .selected=${(0,o.V)(!0)} disabled>Choose a tensor</option>`}
        ${d.map(t=>(0,r.qy)`<optgroup label=${t}>${e.filter(({group:e})=>e===t).map(h)}</optgroup>`)}
      </select>
      <span class="spacer"></span>
      ${i&&c?(0,r.qy)`<span class="stepper muted">
                Bad element ${g.g(n.LyG,`Previous bad element`,p(1))}
                ${g.g(n.mI8,`Next bad element`,p(0))}
              </span>
              <a
                class="chip"
                download
                aria-label="Download as .npy"
                href=${a.rs(`views/npy`,{run:t.run?.name,tensor:i.id,name:u})}
              >
                ${g.K(n.XCd)}.npy
              </a>`:r.s6}
    </div>`}renderTensor({health:e,histogram:t},s,n,i){let{latestParams:a,latest:h,error:p}=this.heatmap,u=a?.tensor===s&&a.row_axis===n.rowAxis&&a.column_axis===n.columnAxis&&!p?h:void 0,g=e=>this.store.amend({slice:e.toString()});return e.size?(0,r.qy)`<div class="body" aria-busy=${!this.kept.current||!this.summary.current}>
      ${i.map(e=>(0,r.qy)`<p class="loss muted">${e}</p>`)}
      ${e.dtype===`string`?(0,r.qy)`<p class="loss mono muted">${c.MF(e)}</p>`:(0,r.qy)`<tfdbg-health-pill detailed .health=${e}></tfdbg-health-pill>`}
      ${e.size>1&&e.dtype!==`string`?(0,r.qy)`<div class="charts" style="max-height: ${Math.max(96,40*n.rows)}px">
              ${u?(0,r.qy)`<tfdbg-tensor-heatmap
                      .heatmap=${u}
                      .slice=${n}
                      .onMove=${g}
                      .look=${document.documentElement.className}
                    ></tfdbg-tensor-heatmap>`:(0,r.qy)`<span class="muted">${p&&`The heatmap could not be loaded. ${p.message}`}</span>`}
              ${t&&function({low:e,high:t,counts:s}){let n=Math.max(...s),i=n=>d.Fl(e+n/s.length*t-n/s.length*e,3),o=s.map((e,t)=>{let s=e?8+92*Math.log(e)/(Math.log(n)||1/0):0,o=`${i(t)} to ${i(t+1)}: ${l.pq(e,`element`)}`;return(0,r.qy)`<span title=${o}><span style="height: ${n===1?100*e:s}%"></span></span>`}),a=`Histogram of the finite elements, from ${d.Fl(e)} to ${d.Fl(t)}`;return(0,r.qy)`<div class="histogram" role="img" aria-label=${a}>
    <div class="bins">${o}</div>
    <p class="muted">
      <span>${d.Fl(e,2)}</span><span class="clip">log count</span><span>${d.Fl(t,2)}</span>
    </p>
  </div>`}(t)}
            </div>`:r.s6}
      ${n.shape.length?function(e,t){let s=(s,n)=>(0,r.qy)`<input
      type="number"
      min="0"
      max=${s-1}
      aria-label="Index on axis ${n}"
      style="width: calc(${String(s-1).length}ch + 28px)"
      .value=${String(e.at[n])}
      @input=${s=>f.RP(s)&&t(e.focusing(e.at.with(n,Math.trunc(Number(f.RP(s))))))}
      @blur=${t=>t.target.value=String(e.at[n])}
    />`,n=(s,n,i)=>(0,r.qy)`<label>
      ${n}
      <select @change=${n=>t(e.showing(s,Number(f.RP(n))))}>
        ${e.shape.map((e,t)=>(0,r.qy)`<option value=${t} .selected=${(0,o.V)(t===i)}>axis ${t} (${e})</option>`)}
      </select>
    </label>`;return(0,r.qy)`<div class="axes muted" role="group" aria-label="Slice">
    Element ${e.shape.map(s)}<span class="spacer"></span>
    ${e.shape.length>1?[n(`rows`,`Rows`,e.rowAxis),n(`columns`,`Columns`,e.columnAxis)]:r.s6}
  </div>`}(n,g):r.s6}
      <tfdbg-tensor-table .tensor=${s} .health=${e} .slice=${n} .onMove=${g}></tfdbg-tensor-table>
    </div>`:(0,r.qy)`<p class="message">This tensor is empty. Its shape is [${n.shape.join(`, `)}].</p>`}seekBad(e){let{shown:t,store:s}=this;if(!t)return;s.seek((s,n)=>a.FH.badElement({run:s,tensor:t.tensor.id,at:t.slice.at.join(),backwards:e},n),({at:e})=>e&&s.amend({slice:t.slice.focusing(e).toString()}))}static{this.styles=[p.ir,p.EB,p.CJ,r.AH`
      h3 {
        display: flex;
        flex: 100 1 0;
        gap: 6px;
        min-width: 0;
        max-width: max-content;
        padding-left: 4px;
        font-weight: 500;
        white-space: nowrap;
      }
      h3 .clip {
        flex: none;
        max-width: 160px;
      }
      h3 .muted {
        font-weight: 400;
      }
      .tensors {
        flex: none;
        max-width: 28%;
      }
      .loss {
        font-size: 12px;
      }
      .stepper,
      .axes,
      label {
        display: flex;
        align-items: center;
        font-size: 12px;
      }
      .stepper .icon-button {
        color: var(--text);
      }
      .body {
        display: flex;
        flex: 1;
        flex-direction: column;
        gap: 8px;
        min-height: 0;
        padding: 8px 12px;
        overflow: hidden auto;
      }
      .charts {
        display: grid;
        flex: 2 0 72px;
        grid-template: minmax(0, 1fr) / minmax(0, 2fr) minmax(0, 1fr);
        gap: 16px;
      }
      .histogram {
        display: grid;
        grid-template: minmax(0, 1fr) 20px / minmax(0, 1fr);
      }
      .histogram p {
        display: flex;
        justify-content: space-between;
        gap: 6px;
        padding-top: 4px;
        font-size: 11px;
        white-space: nowrap;
      }
      .bins,
      .bins > span {
        display: flex;
        flex: 1;
      }
      .bins > :only-child {
        flex: 0 0 12px;
        margin: 0 auto;
      }
      .bins {
        border-bottom: 1px solid var(--finite);
      }
      .bins span span {
        flex: 1;
        align-self: flex-end;
        background: var(--positive);
        forced-color-adjust: none;
      }
      .bins > span:hover span {
        background: var(--text);
      }
      .axes {
        flex-wrap: wrap;
        gap: 4px;
      }
      label {
        gap: 4px;
        margin-left: 6px;
      }
      .axes :is(input, select) {
        height: 24px;
        color: var(--text);
      }
      .axes input {
        padding: 0 0 0 6px;
      }
      tfdbg-tensor-table {
        flex: 3 0 110px;
        margin-top: -6px;
      }
    `]}};x=y([i.EM(`tfdbg-tensor-view`)],x)},611(e,t,s){s.d(t,{m:()=>r});var n=s(5248);class r{constructor(){this.isWaiting=!1}hover(e,t){this.isWaiting?this.next=[e,t]:this.pick(e,t)}pick(e,t){let s=JSON.stringify([e,t]);this.next=void 0;if(this.asked?.key!==s){let t=this.asked={key:s,answer:n.FH.pick(e)};this.isWaiting=!0,Promise.allSettled([t.answer]).then(([{status:e}])=>{if(this.asked===t){this.isWaiting=!1;if(e===`rejected`)this.asked=void 0;if(this.next)this.hover(...this.next)}})}return this.asked.answer}}},2988(e,t,s){s.d(t,{P:()=>c,V:()=>d});var n=/*#__PURE__*/s(783),r=/*#__PURE__*/s(7414);let i=33,o=6,[a,l]=[16,40];function c(e){return i+e*a+o}class d{constructor(e,t,s,c,d){this.width=e,this.height=t,this.view=s,this.scrollPx=d,this.plotPx=Math.max(1,e-84-12),this.eventPx=this.plotPx/r.ee(s),this.lanePx=n.q(Math.floor((t-i-6)/c),a,l)}get right(){return 84+this.plotPx}xOf(e){return 84+(e-this.view.begin)*this.eventPx}positionAt(e){return this.view.begin+(e-84)/this.eventPx}topOf(e){return i+e*this.lanePx-this.scrollPx}cursorAt(e,t){let[s,n]=[Math.round(this.xOf(e)),Math.round(this.eventPx)];if(s+n<84||s>this.right)return;if(n<6)return{left:Math.round(s+n/2-1),top:30,width:2,height:this.height-i+3};let[r,o]=[Math.max(s,84)-1,Math.min(s+n,this.right+1)],a=Math.min(this.height,this.topOf(t)+2);return{left:r,top:31,width:o-r,height:a-i+2}}laneAt(e){return e<i?-1:Math.floor((e-i+this.scrollPx)/this.lanePx)}}},9669(e,t,s){s.d(t,{O:()=>o});var n=s(3561),r=/*#__PURE__*/s(1984),i=/*#__PURE__*/s(7414);function o(e,t){new a(e.context,e.theme,t.geometry,t.tracks).paint(t)}class a{constructor(e,t,s,n){this.context=e,this.theme=t,this.geometry=s,this.tracks=n}paint({findings:e}){let{geometry:t,tracks:s}=this,n=[...s.lanes.entries()].filter(([e])=>{let s=t.topOf(e);return s+t.lanePx>33&&s<t.height});this.within(0,33,()=>n.forEach(([e,s])=>this.label(s.title,t.topOf(e),t.lanePx))),this.within(84,33,()=>n.forEach(([e,s])=>this.paintLane(s,t.topOf(e)))),this.label(s.steps.some(e=>e>=0)?`Step`:``,0,16),this.label(e.length?`Findings`:``,16,17),this.within(79,0,()=>{this.paintSteps(),this.paintMarkers(e)})}within(e,t,s){let{context:n,geometry:r}=this;n.save(),n.beginPath(),n.rect(e,t,r.right+(t?0:5)-e,r.height-t),n.clip(),s(),n.restore()}label(e,t,s){let{context:n}=this;n.textAlign=`right`,n.fillStyle=this.theme(`muted`),n.fillText(e,76,t+s/2+.5,72),n.textAlign=`left`}paintLane(e,t){let{context:s,geometry:n,tracks:i}=this,[o,a]=[t+1,n.lanePx-2];s.fillStyle=this.theme(`inset`),s.fillRect(84,o,n.plotPx,a);let l=e.id===`functions`,c=l&&i.calls.length>0,d=!l&&i.names.length>0&&n.eventPx>=34,h=i.bucket===1&&n.eventPx>=5&&!l;s.fillStyle=this.theme(`zero`);if(c)for(let{begin:e,end:t}of i.calls)this.fill(e,t,o,a,1,!0);else this.fillBuckets(t=>!!e.events[t],o,a,1,h);r.v.forEach(({color:t,band:n},r)=>{if(r===0)return;let[i,l]=c?[1-3/a,1]:d?[0,1]:n;s.fillStyle=this.theme(t);let[p,u]=[o+Math.round(i*a),Math.round((l-i)*a)];this.fillBuckets(t=>e.worst[t]===r,p,u,3,h)});let p=o+a/2+.5;for(let{begin:e,end:t,name:s}of c?i.calls:[])this.name(s,e,t,p-1,`text`);for(let[t,s]of d?i.names.entries():[]){let n=e.worst[t],o=n?`${s} · ${r.L(n).label}`:s;if(e.events[t])this.name(o,i.begin+t,i.begin+t+1,p,n?`surface`:`text`)}}fillBuckets(e,t,s,n,r){let{begin:i,end:o,bucket:a,steps:l}=this.tracks;for(let c=0;c<l.length;c++){if(!e(c))continue;let d=c;while(!r&&d+1<l.length&&e(d+1))d++;this.fill(i+c*a,Math.min(o,i+(d+1)*a),t,s,n,r),c=d}}fill(e,t,s,n,r,i){let{geometry:o}=this,[a,l]=[Math.round(o.xOf(e)),Math.round(o.xOf(t))];if(l<84||a>o.right)return;let[c,d]=[Math.max(a,0),Math.min(l,o.width)],h=Math.max(r,d-c-(i&&d-c>3?1:0));this.context.fillRect(a<o.right-r?c:o.right-r,s,h,n)}name(e,t,s,n,r){let{context:i,geometry:o}=this,a=Math.max(o.xOf(t),84),l=Math.min(o.xOf(s),o.right)-a;if(l<34)return;let{width:c}=i.measureText(e),d=c<=l-8?e:`${e.slice(0,Math.floor(e.length*(l-16)/c))}…`;i.fillStyle=this.theme(r),i.fillText(d,a+4,n)}paintSteps(){let{context:e,geometry:t,tracks:s}=this,r=s.steps.map((e,n)=>({step:e,x:Math.round(t.xOf(s.begin+n*s.bucket))})).filter(({step:e},t)=>e!==s.steps[t-1]),o=r.filter(({x},e)=>x<=t.right&&(r[e+1]?.x??1/0)>84),a=t.plotPx/Math.max(1,this.stepsWithEvents(o.map(({step:e})=>e))),l=i.S9(40/a),c=-1/0;o.forEach(({step:s,x},r)=>{let i=Math.floor(s/l)*l,d=s<0||l===1||i===s||i>(o[r-1]?.step??1/0);if(x>84&&(d||a>=14)){e.fillStyle=this.theme(`border`);if(d&&x>=c-8)e.fillRect(x-1,2,1,14);if(a>=14)e.fillRect(x-1,33,1,t.height)}let h=s<0?`set-up`:n.B4(a<3?i:s),[p,u]=[Math.max(x,84)+3,e.measureText(h).width],f=(r===0&&x<85?o[1]?.x??1/0:1/0)-p;if(!d||p<c||p+u>t.right+5||u>f&&(s<0||l===1))return;e.fillStyle=this.theme(`muted`),e.fillText(h,p,9),c=p+u+10}),e.strokeStyle=this.theme(`text`),e.setLineDash([2,2]);for(let{position:n}of s.gaps){let s=Math.round(t.xOf(n))-.5;e.stroke(new Path2D(`M${s} 33V${t.height}`))}e.setLineDash([])}stepsWithEvents(e){let{view:t}=this.geometry,s=this.tracks.gaps.filter(({position:e})=>e>t.begin&&e<t.end).reduce((e,t)=>e+t.steps,0);return Math.max(e.length,(e.at(-1)??0)-(e[0]??0)+1-s)}paintMarkers(e){let{context:t,geometry:s}=this,r=this.tracks.markers.flatMap(({position:t,finding:n})=>{let[r,x]=[e[n],s.xOf(t+.5)];return r&&x>=84&&x<=s.right?{finding:r,x}:[]}),i=r.map(({x})=>[x-5,x+5]),o=(e,t)=>e>=84&&t<=s.right&&i.every(([s,n])=>t<=s||e>=n);t.lineWidth=1.5;for(let{finding:e,x}of r.toReversed()){let s=new Path2D(`M${x-5+.5} 21h9L${x} 29z`);t.strokeStyle=this.theme(e.harmful?`nan`:`harmless`),t.fillStyle=this.theme(e.harmful?`nan`:`surface`),t.fill(s),t.stroke(s)}for(let{finding:e,x}of r){let s=n.Aj(e)+(e.harmful?``:`, harmless`),{width:r}=t.measureText(s),a=[x+5+4,x-5-4-r].find(e=>o(e,e+r));if(a!==void 0)t.fillStyle=this.theme(e.harmful?`nan`:`harmless`),t.fillText(s,a,25),i.push([a-4,a+r+4])}}}},9764(e,t,s){s.d(t,{t:()=>l});var n=s(3561),r=s(6413),i=/*#__PURE__*/s(1984),o=/*#__PURE__*/s(7414);let a=6;function l(e,t,s,l,c){if(e<84-a||e>s.right+a)return;let d=t=>Math.abs(s.xOf(t)-e)<=a,h=l.lanes[s.laneAt(t)],p=h?void 0:c[l.markers.find(({position:e})=>d(e+.5))?.finding??-1];if(p)return{finding:p,words:[n.Aj(p),p.cause.replaceAll(`_`,` `),r.QA(p),p.harmful?`harmful`:`harmless`]};let u=s.positionAt(e),f=h?.worst??l.steps.map((e,t)=>Math.max(...l.lanes.map(e=>e.worst[t]??0))),g=o.wW(f,(u-l.begin)/l.bucket,a/s.eventPx/l.bucket);if(g===void 0)return;let m=l.begin+g*l.bucket,v={begin:m,end:m+l.bucket,near:Math.floor(u),lane:h?.id},y=l.steps[g]??-1,w=[y<0?``:`Step ${n.B4(y)}`],x=l.gaps.find(e=>d(e.position));if(x&&!f[g])return{events:v,words:[`${n.pq(x.steps,`step`)} left out here`]};if(!h)return{events:v,words:w};let b=(h.id===`functions`?l.calls:[]).find(e=>e.begin<=u&&u<e.end);return b?.ref&&!f[g]?{ref:b.ref,words:[...w,`call of ${b.name}`]}:{events:v,words:[...w,h.title,...function({events:e,alerts:t,harmless:s,worst:r},o,a){return a!==void 0&&e[o]?[a,r[o]?i.L(r[o]).label:``]:[n.pq(e[o]??0,`event`),t[o]?`${n.B4(t[o])} with ${t[o]>1?`NaN or Inf`:i.L(r[o]).label}`:``,s[o]?`${n.B4(s[o])} harmless`:``]}(h,g,l.bucket===1?l.names[g]:void 0)]}}},136(e,t,s){var n=s(6161),r=s(5707),i=s(5248),o=/*#__PURE__*/s(4082),a=/*#__PURE__*/s(783),l=s(3561),c=s(6413),d=/*#__PURE__*/s(3100),h=s(5550),p=s(6826),u=s(611),f=/*#__PURE__*/s(2988),g=s(9669),m=s(9764),v=/*#__PURE__*/s(7414),y=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let w=class extends h.Y{constructor(){super(...arguments),this.scrollPx=0,this.size=new d.M(this),this.aim=new u.m,this.tracks=this.resource(i.FH.tracks),this.painted=new o.Mq,this.actions={"zoom-in":()=>this.zoomBy(2),"zoom-out":()=>this.zoomBy(.5),"zoom-all":()=>this.show({begin:0,end:this.total}),"pan-left":()=>this.show(v.zk(this.view,-.2*v.ee(this.view),this.total)),"pan-right":()=>this.show(v.zk(this.view,.2*v.ee(this.view),this.total))}}get total(){return l.Cj(this.store.run)}get view(){let{zoom:e}=this.store;return e?v.L2(e,1,.5,this.total):{begin:0,end:this.total}}get laneCount(){return this.tracks.latest?.lanes.length??5}get geometry(){return new f.V(this.size.width,this.size.height,this.view,this.laneCount,this.scrollPx)}show(e){let t=!this.store.zoom;this.store.rememberZoom(v.ee(e)<this.total?e:void 0),t===!this.store.zoom?this.requestUpdate():queueMicrotask(()=>this.store.redraw())}zoomBy(e){let t=((this.selected?.position??NaN)+.5-this.view.begin)/v.ee(this.view);this.show(v.L2(this.view,e,t>=0&&t<=1?t:.5,this.total))}willUpdate(){if(!this.size.width||!this.total)return;for(let[e,t]of Object.entries(this.actions))if(this.store.take(e))t();let{detail:e,zoom:t}=this.store;if(e&&e.event.ref!==this.selected?.ref){let s=v.Q1(this.view,e.position,this.total);if(t&&this.selected&&s.begin!==this.view.begin)this.show(s);this.selected={ref:e.event.ref,position:e.position}}this.ask(this.tracks,v.I7(this.view,this.geometry.plotPx/2,this.total)),this.style.setProperty(`--natural-height`,`${f.P(Math.min(this.laneCount,9))}px`)}render(){let e=this.store.detail?.event;return(0,n.qy)`
      <div
        class="lanes"
        tabindex="-1"
        @scroll=${e=>this.scrollPx=e.target.scrollTop}
      >
        <div style="height: max(100%, ${f.P(this.laneCount)}px)">
          <canvas
            role="slider"
            tabindex="0"
            aria-label="Timeline"
            aria-description="Arrow keys move the selection. W and S zoom, A and D pan, and 0 shows the whole run."
            aria-valuemin="0"
            aria-valuemax=${this.total-1}
            aria-valuenow=${this.selected?.position??0}
            aria-valuetext=${e?[l.aw(e),c.oK(e)].filter(Boolean).join(`, `):n.s6}
            aria-busy=${!this.tracks.current}
            style="width: ${this.size.width}px; height: ${this.size.height}px"
            @pointerdown=${this.onPointerDown}
            @pointermove=${this.onPointerMove}
            @pointerup=${this.onPointerUp}
            @pointercancel=${()=>this.drag=void 0}
            @pointerleave=${()=>this.hover=void 0}
            @dblclick=${this.onDoubleClick}
            @wheel=${this.onWheel}
            @keydown=${this.onKeyDown}
          ></canvas>
        </div>
      </div>
      ${this.renderCursor()} ${this.renderTooltip()}
    `}renderCursor(){let e=this.selected&&this.geometry.cursorAt(this.selected.position,this.laneCount);if(!e)return n.s6;let{left:t,top:s,width:r,height:i}=e;return(0,n.qy)`<div
      class="cursor"
      style="left: ${t}px; top: ${s}px; width: ${r}px; height: ${i}px"
    ></div>`}renderTooltip(){let{hover:e}=this,t=e&&this.targetAt(e.x,e.y)?.words.filter(Boolean).join(` · `);if(!e||!t)return n.s6;let s=a.q(e.y+8,0,this.size.height-24);return(0,n.qy)`<div class="tooltip" style="top: ${s}px; ${o.CM(e.x,this.size.width)}">${t}</div>`}updated(){let{geometry:e,scrollPx:t}=this,{width:s,height:n,view:r}=e,[i,a]=[this.tracks.latest,this.store.diagnosis?.findings];if(!this.painted.isStale(i,a,r.begin,r.end,s,n,t))return;let l=o.Kp(this.canvas,s,n);if(l&&i&&this.total)g.O(l,{geometry:e,tracks:i,findings:a??[]})}targetAt(e,t){let s=this.tracks.latest;return s&&m.t(e,t,this.geometry,s,this.store.diagnosis?.findings??[])}onPointerDown(e){if(e.button!==0)return;this.canvas.setPointerCapture(e.pointerId);let t=this.prepareClick(this.targetAt(e.offsetX,e.offsetY));this.drag={startX:e.offsetX,startView:this.view,moved:!1,click:t}}prepareClick({finding:e,ref:t,events:s}={}){let{store:n}=this;if(e)return()=>n.selectFinding(e);if(t)return()=>n.reveal(t);if(!s||!n.run)return;let r=this.aim.pick({run:n.run.name,...s},n.freshness.revision);return()=>n.seekAndReveal(()=>r)}onPointerMove({offsetX:x,offsetY:y}){let{drag:e}=this;this.hover=e?void 0:{x,y};if(!e){let[{run:e,freshness:t},s]=[this.store,this.targetAt(x,y)?.events];if(e&&s)this.aim.hover({run:e.name,...s},t.revision);return}e.moved||=Math.abs(x-e.startX)>4;if(e.moved)this.show(v.zk(e.startView,(e.startX-x)/this.geometry.eventPx,this.total))}onPointerUp(){if(this.drag?.moved===!1)this.drag.click?.();this.drag=void 0}onDoubleClick({offsetX:e}){this.zoomAt(e,4)}zoomAt(e,t){this.show(v.L2(this.view,t,a.q((e-84)/this.geometry.plotPx,0,1),this.total))}onWheel(e){if(e.offsetX<84)return;e.preventDefault();let t=e.deltaMode===WheelEvent.DOM_DELTA_PIXEL?1:16;e.shiftKey||Math.abs(e.deltaX)>Math.abs(e.deltaY)?this.show(v.zk(this.view,(e.deltaX||e.deltaY)*t/this.geometry.eventPx,this.total)):this.zoomAt(e.offsetX,2**(-e.deltaY*t/200))}onKeyDown(e){let t=e=>()=>{let t=a.q((this.selected?.position??-1)+e,0,this.total-1);if(this.selected)this.selected.position=t;this.store.seekAndReveal((e,s)=>i.FH.pick({run:e,begin:t,end:t+1},s))},s=Math.ceil(v.ee(this.view)/10),n={ArrowLeft:e.shiftKey?this.actions[`pan-left`]:t(-1),ArrowRight:e.shiftKey?this.actions[`pan-right`]:t(1),PageUp:t(-s),PageDown:t(s),Home:t(-1/0),End:t(1/0),"+":this.actions[`zoom-in`],"=":this.actions[`zoom-in`],"-":this.actions[`zoom-out`]}[e.key];if(!n||e.ctrlKey||e.metaKey||e.altKey)return;e.preventDefault(),n()}static{this.styles=[p.ir,p.EB,n.AH`
      :host {
        position: relative;
        flex: 1 1 var(--natural-height, ${f.P(5)}px);
        min-height: 0;
      }
      .lanes {
        position: absolute;
        inset: 0;
        overflow: hidden auto;
      }
      canvas {
        position: sticky;
        top: 0;
        display: block;
        cursor: pointer;
        touch-action: pan-y;
      }
      .cursor {
        position: absolute;
        box-shadow: inset 0 0 0 2px var(--accent);
        forced-color-adjust: none;
        pointer-events: none;
      }
    `]}};y([(0,r.wk)()],w.prototype,`hover`,void 0),y([(0,r.wk)()],w.prototype,`scrollPx`,void 0),y([(0,r.P)(`canvas`)],w.prototype,`canvas`,void 0),w=y([r.EM(`tfdbg-timeline-canvas`)],w)},8354(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=/*#__PURE__*/s(1984),a=s(5550),l=s(6826),c=s(2640),d=s(4329);s(136);var h=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};function p({color:e,label:t,band:[s,n]}){let i=`linear-gradient(transparent ${100*s}%, var(--${e}) 0 ${100*n}%, transparent 0)`;return(0,r.qy)`<li><span class="swatch" style="background-image: ${i}"></span>${t}</li>`}let u=class extends a.Y{render(){let{store:e}=this;if(!e.run)return r.s6;let t=function({modes:e,windowed:t}){if(e.every(e=>e===`NO_TENSOR`||e===`SHAPE`))return[];let s=e.includes(`CURT_HEALTH`)&&!t?[`bad`]:[`nan`,`neg_inf`,`pos_inf`];return o.v.filter(({color:e})=>s.includes(e)||e===`harmless`).reverse()}(e.run);return(0,r.qy)`
      <header>
        <h2>Timeline</h2>
        ${t.length?(0,r.qy)`<ul class="legend muted" aria-label="Legend">
                ${t.map(p)}
              </ul>`:(0,r.qy)`<p class="legend muted"><span class="clip">No values were recorded. ${c.ZR}</span></p>`}
        ${e.run.running?(0,r.qy)`<button
                class="chip"
                aria-pressed=${!e.zoom}
                @click=${()=>e.command(e.zoom?`zoom-all`:`zoom-in`)}
              >
                ${e.zoom?`Follow`:`Following`}
              </button>`:r.s6}
        <input inputmode="numeric" placeholder="Go to step" aria-label="Go to step" @keydown=${this.onStepKey} />
        ${d.g(n.XzY,`Zoom out`,()=>e.command(`zoom-out`))}
        ${d.g(n.biz,`Zoom in`,()=>e.command(`zoom-in`))}
        ${d.g(n.n7l,`Show the selected step`,()=>e.frameSelection())}
        ${d.g(n.M1z,`Show the whole run`,()=>e.command(`zoom-all`))}
      </header>
      <tfdbg-timeline-canvas></tfdbg-timeline-canvas>
    `}updated(){if(this.store.take(`go-to-step`))this.stepField?.focus()}onStepKey(e){let t=e.target;if(e.key!==`Enter`&&e.key!==`Escape`)return;if(e.key===`Enter`){let e=t.value.replace(/[\s,_]|^step/gi,``);if(!/^\d{1,15}$/.test(e)){this.store.showHint(`A step is a whole number, counted from 0.`);return}this.store.goToStep(Number(e))}t.value=``,this.renderRoot.querySelector(`tfdbg-timeline-canvas`)?.shadowRoot?.querySelector(`canvas`)?.focus()}static{this.styles=[l.ir,l.d2,l.EB,r.AH`
      header {
        gap: 2px;
        height: 32px;
        padding-right: 6px;
        border: 0;
      }
      .legend {
        display: flex;
        flex: 1;
        gap: 12px;
        min-width: 0;
        margin: 0 8px 0 20px;
        overflow: hidden;
        font-size: 12px;
      }
      li {
        display: flex;
        align-items: center;
        gap: 5px;
      }
      .swatch {
        width: 8px;
        height: 13px;
        background-color: var(--zero);
        forced-color-adjust: none;
      }
      input,
      .chip {
        height: 24px;
        margin-right: 4px;
      }
      input {
        width: 84px;
      }
    `]}};h([(0,i.P)(`input`)],u.prototype,`stepField`,void 0),u=h([i.EM(`tfdbg-timeline-pane`)],u)},7414(e,t,s){s.d(t,{I7:()=>h,L2:()=>l,Q1:()=>d,S9:()=>u,ee:()=>o,wW:()=>p,zk:()=>c});var n=/*#__PURE__*/s(783);let r=4,i=32;function o({begin:e,end:t}){return t-e}function a(e,t,s){let r=n.q(e,0,s-t);return{begin:r,end:r+t}}function l(e,t,s,i){let l=n.q(o(e)/t,Math.min(r,i),i);return a(e.begin+s*(o(e)-l),l,i)}function c(e,t,s){return a(e.begin+t,o(e),s)}function d(e,t,s){return t+1>e.begin&&t<e.end?e:a(t+.5-o(e)/2,o(e),s)}function h(e,t,s){let n=2**Math.max(0,Math.ceil(Math.log2(o(e)/t))),r=n*i;return{begin:Math.max(0,Math.floor(e.begin/r)-1)*r,end:Math.min(s,(Math.ceil(e.end/r)+1)*r),bucket:n}}function p(e,t,s){let n=Math.floor(t);for(let r=Math.floor(t-s);s>.5&&r<=t+s;r++){let[s,i]=[Math.min(e[r]??-1,2),Math.min(e[n]??-1,2)];if(s>i||s===i&&Math.abs(r+.5-t)<Math.abs(n+.5-t))n=r}if(e[n]!==void 0)return n}function u(e){let t=10**Math.floor(Math.log10(Math.max(e,1)));return t*([1,2,5].find(s=>t*s>=e)??10)}},7496(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(3561),a=s(6413),l=/*#__PURE__*/s(298),c=s(502),d=s(5747),h=s(5550),p=s(3725),u=s(6826),f=s(4329);s(1441);var g=s(591),m=s(9949);s(7071),s(914),s(2028);var v=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let y={input:`input data`,forward:`forward pass`,backward:`backward pass`,update:`weight update`},w={harmful:``,harmless:`NaN or Inf appeared, and reached no result`,clean:`No NaN or Inf`,unknown:`This recording cannot tell of NaN or Inf`};function x(e){return(0,r.qy)`<p class="caution" role="note">
    ${f.K(n.n8c)}<span><strong>Worth watching.</strong> ${g.C(e)}</span>
  </p>`}let b=class extends h.Y{render(){let e=this.store.diagnosedRun??this.store.run;if(!e)return r.s6;let{status:t,headline:s,body:n,aside:i}=this.content(e),{diagnosis:o}=this.store,a=o&&c.my(o),{path:l,color:d}=m.Fh[t];return(0,r.qy)`
      <section aria-label="Verdict" style="--status: ${d}">
        ${f.K(l)}
        <div class="story">
          <h1 aria-live="polite">${s}</h1>
          ${n} ${o&&c.kK(o).map(x)}
          ${a?(0,r.qy)`<p class="unchecked muted">${a}</p>`:r.s6}
          ${e.state===`reading`?this.renderProgress(t):r.s6}
        </div>
        ${i}
      </section>
    `}willUpdate(){let{finding:e}=this.store,t=e&&d.f(e);if(t!==this.shownFinding&&this.store.view===`alerts`)this.style.minHeight=`${this.getBoundingClientRect().height}px`;else if(this.store.view!==`alerts`)this.style.minHeight=``;this.shownFinding=t}renderProgress(e){let{run:t}=this.store;return t?(0,r.qy)`<p class="progress muted">
      <progress aria-label="Reading the run" .value=${t.progress}></progress>
      ${o.Vu(t)} read.
      ${e===`reading`?`The verdict follows when all of it has been checked.`:`The rest of the run may change this verdict.`}
    </p>`:r.s6}content(e){let{diagnosis:t,diagnosisError:s,finding:n,symptom:i}=this.store;return i&&t?this.symptomContent(i,t,e):n?.harmful?this.harmfulContent(n):n&&t?this.harmlessContent(n,t,e):t&&e.state===`ready`?this.verdictContent(t,e):s?{status:`failed`,headline:`The diagnosis could not be loaded.`,body:(0,r.qy)`<p>${s.message} Look for errors in TensorBoard’s terminal.</p>`}:{status:`reading`,headline:e.state===`reading`?`Reading the run…`:`Loading the verdict…`,body:r.s6}}symptomContent(e,{verdict:t},s){let{firstHarm:n}=this.store,i=o.j$(e),a=`${c.KT(e)}.`,l=[e.model&&`model "${e.model}"`,e.worker];return{status:n?`harmful`:`symptoms`,headline:n?this.renderHarm(n):a,body:(0,r.qy)`
        <p>${n&&(0,r.qy)`<strong>Before it: ${a}</strong>`} ${g.C(e.explanation)}</p>
        <p class="where muted">
          ${i?(0,r.qy)`<button class="location mono" title=${e.file??``} @click=${()=>this.store.selectSymptom(e)}>${i}</button>`:r.s6}
          ${e.op_type&&(0,r.qy)`<strong>${e.op_type}</strong>`}
          ${l.map(e=>e&&(0,r.qy)`<span class="tag">${e}</span>`)}
          <span class="clip"
            >${n||s.state!==`ready`?``:`${w[t]}${o.wv(s)}.`}</span
          >
        </p>
      `,aside:(0,r.qy)`<div class="fix">
        <h2 class="label">What to change</h2>
        <p>${g.C(e.suggestion)}</p>
      </div>`}}renderHarm(e){let t=a.K9(e);return(0,r.qy)`This run has a harmful NaN or Inf${t&&` in ${t}`}.
      <button class="location" @click=${()=>this.store.selectFinding(e)}>Show it</button>`}harmlessContent(e,{verdict:t,symptoms:[s]},n){let{firstHarm:i}=this.store,a=g.C(e.explanation);if(t===`harmless`&&n.state===`ready`&&!s)return{status:t,headline:[`Harmless${o.wv(n)}: `,a],body:this.renderDetails(e)};let l=s?`reached no result`:`did no harm`,body=this.renderDetails(e,(0,r.qy)`<strong>What you have selected ${l}:</strong> ${a} `);return i?{status:`harmful`,headline:this.renderHarm(i),body}:s?{status:`symptoms`,headline:(0,r.qy)`${c.KT(s)}.
        <button class="location" @click=${()=>this.store.selectSymptom(s)}>Show it</button>`,body}:{status:n.state===`ready`?t:`reading`,headline:n.state===`ready`?`This recording cannot tell whether the run came to harm.`:`Reading the run…`,body}}harmfulContent(e){let t=l.i(e),s=a.l2(a.K9(e)),n=[s&&`${s}: `,g.C(t?e.explanation:(e.root??e).explanation)],{code:i,fixed_code:o}=e.root??{},c=e.proof?(0,r.qy)`<tfdbg-root-proof .finding=${e}></tfdbg-root-proof>`:r.s6;return{status:`harmful`,headline:t?g.C(t.explanation):n,body:t?(0,r.qy)`${this.renderRootPlace(t)}
            <p class="failure">${n}</p>
            ${this.renderDetails(e)}`:(0,r.qy)`${this.renderDetails(e)} ${o?c:r.s6}`,aside:e.suggestion?(0,r.qy)`<div class="fix">
            <h2 class="label">What to change</h2>
            <p>${g.C(e.suggestion)}</p>
            ${i&&o?(0,r.qy)`<tfdbg-line-diff .removed=${i} .added=${o}></tfdbg-line-diff>`:r.s6}
            ${t||!o?c:r.s6}
          </div>`:void 0}}renderRootPlace(e){let t=o.j$(e);return(0,r.qy)`
      <p class="where muted">
        ${t?(0,r.qy)`<button class="location mono" title=${e.file??``} @click=${()=>this.showRoot(e)}>
                ${t}
              </button>`:r.s6}
        <span class="tag">root: ${l.E[e.kind]}</span>
      </p>
      ${e.row?(0,r.qy)`<tfdbg-row-values .row=${e.row}></tfdbg-row-values>`:r.s6}
    `}showRoot({ref:e,file:t,line:s,cell}){let n=this.store.detail?.stack.find(e=>e.file===t)?.file_index??null;if(e)this.store.reveal(e);if(n!==null&&t!==null&&s!==null)this.store.pickLine({fileIndex:n,file:t,cell,line:s})}renderDetails(e,t=r.s6){let{certain:s,consequence:i,doubt:l}=e,c=o.j$(e),d=a.l2(a.ls(e));return(0,r.qy)`
      ${e.element?(0,r.qy)`<p>${e.element.description}</p>`:r.s6}
      <p>${t}${d&&`${d}. `}${g.C(i)}</p>
      <p class="where muted">
        ${c?(0,r.qy)`<button
                class="location mono"
                title=${e.file??``}
                @click=${()=>this.store.selectFinding(e)}
              >
                ${c}
              </button>`:r.s6}
        <strong>${o.Aj(e)}</strong>
        ${o.di(e)&&!o.Xy(e)?g.R(o.di(e)):r.s6}
        ${[e.phase&&y[e.phase],e.worker].map(e=>e&&(0,r.qy)`<span class="tag">${e}</span>`)}
      </p>
      ${s?r.s6:(0,r.qy)`<p class="caution">
              ${f.K(n.ORM)}<span><strong>Not certain.</strong> ${g.C(l??``)}</span>
            </p>`}
    `}verdictContent({verdict:e,findings:t,notes:s},n){let i=o.wv(n),a=n.last_step===null?``:`, up to step ${o.B4(n.last_step)},`;if(e===`clean`){let t=(0,r.qy)`<p>
        Every value that ${n.windowed?`was checked`:`this run recorded`}${a} is finite.
      </p>`;return{status:e,headline:`No NaN or Inf${i}.`,body:t}}if(e===`harmless`){let s=(0,r.qy)`<p>
        ${o.pq(n.alerts,`alert`)} from ${o.pq(t.length,`origin`)}${o.P$(n)}, and none of those
        values reached a result, an applied gradient or a variable.
      </p>`;return{status:e,headline:`NaN or Inf appeared, but did no harm${i}.`,body:s}}let l=s.map(e=>(0,r.qy)`<p class="note">${g.C(e)}</p>`);return n.paused?{status:e,headline:`There is no verdict yet.`,body:l}:{status:e,headline:`This recording cannot tell whether ${n.alerts?`its NaN or Inf did harm`:`the run went NaN`}.`,body:l,aside:n.windowed?void 0:(0,r.qy)`<div class="fix">
            <h2 class="label">To get a verdict</h2>
            <p>Run your program again like this. It needs no edit.</p>
            <tfdbg-recording-snippet .folder=${this.store.overview?.folder??null}></tfdbg-recording-snippet>
          </div>`}}static{this.styles=[u.ir,p.X,r.AH`
      h1 .location {
        margin-left: 4px;
        font-size: 14px;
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
      .unchecked {
        font-size: 12px;
      }
      .failure {
        margin-top: 4px;
        padding-top: 6px;
        border-top: 1px solid var(--border);
        font-weight: 500;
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
    `]}};b=v([i.EM(`tfdbg-verdict-banner`)],b)},4476(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(3561),a=s(8881),l=s(5550),c=s(6826),d=s(4329),h=s(8140);s(545),s(7713),s(725),s(5501),s(4043),s(9705);var p=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let u={path:[`Path`,(0,r.qy)`<tfdbg-finding-path></tfdbg-finding-path>`],events:[`Events`,(0,r.qy)`<tfdbg-events-view></tfdbg-events-view>`],graph:[`Graph`,(0,r.qy)`<tfdbg-graph-view></tfdbg-graph-view>`],health:[`Health`,(0,r.qy)`<tfdbg-health-view></tfdbg-health-view>`],tensor:[`Tensor`,(0,r.qy)`<tfdbg-tensor-view></tfdbg-tensor-view>`],alerts:[`Alerts`,(0,r.qy)`<tfdbg-alert-table></tfdbg-alert-table>`]},f=class extends l.Y{render(){let{store:e}=this,t=(o.Cj(e.run)?a.Vw:[`health`]).filter(t=>t!==`path`||e.finding?.path.length),[s,i]=e.isEnlarged?[n.N3u,`Show all panes`]:[n.Cat,`Enlarge this view`];return(0,r.qy)`
      <header>
        ${h.g(`Views`,t.map(e=>[e,u[e][0]]),e.view,t=>e.showView(t))}
        ${d.g(s,i,()=>e.toggleEnlarged())}
      </header>
      <div id="panel" role="tabpanel" aria-labelledby=${e.view}>${u[e.view][1]}</div>
    `}static{this.styles=[c.ir,c.d2,c.qJ]}};f=p([i.EM(`tfdbg-view-tabs`)],f)},4646(e,t,s){s.d(t,{A:()=>l});let n=40,r=new Set,i=0,o;function a(){clearTimeout(o),o=void 0;let e=[...r];r.clear();for(let t of e)t()}function l(){return i++,e=>{if(e)r.add(e);--i===0?a():o??=setTimeout(a,n)}}},7963(e,t,s){s.d(t,{c:()=>n,x:()=>r});function n(e){return e?`${e.start_time} ${e.name}`:``}class r{constructor(){this.acknowledged=new Set}receive(e){this.first??=new Set(e.map(n))}acknowledge(e){for(let t of e)this.acknowledged.add(n(t))}after(e,t){return t.filter(t=>t!==e&&(t.name===e.newer||this.first?.has(n(t))===!1)&&!this.acknowledged.has(n(t)))}}},8881(e,t,s){s.d(t,{A:()=>g,Dv:()=>u,IL:()=>f,PO:()=>c,S$:()=>r,Vw:()=>n,_i:()=>o,kN:()=>d,o0:()=>h,sh:()=>i,zw:()=>p});let n=[`path`,`events`,`graph`,`health`,`tensor`,`alerts`],r=[`frame`,`tensor`,`slice`,`moment`,`row`,`source`],i=[`measure`,`training`],o=[`text`,`type`,`step`,`device`,`line`,`kind`,`bad`],a=[`run`,`against`,`finding`,`symptom`,`ref`,`view`,`zoom`,...o,...r,...i,`alerts.text`,`alerts.device`,`alerts.sort`,`alerts.page`],l=`p.tfdbg.`;function c(e){let t=new URLSearchParams(e.replace(/^#/,``).replaceAll(`+`,`%2B`)),s={};for(let e of a)s[e]=t.get(l+e)??void 0;return s.view===`trace`||s.view===`execution`?{...s,view:`events`,kind:s.view}:s.view===`history`?{...s,view:`health`,measure:`history`}:{...s,view:n.find(e=>e===s.view)}}function d(e,t){let s=e.replace(/^#/,``).split(`&`).filter(e=>!e.startsWith(l)),n=a.flatMap(e=>{let s=t[e];return s===void 0?[]:`${l}${e}=${encodeURIComponent(s)}`});return`#${[...s,...n].join(`&`)}`}function h(e,t){return a.every(s=>e[s]===t[s])}function p(e){let[,t,s]=/^(\d{1,15}(?:\.\d+)?)-(\d{1,15}(?:\.\d+)?)$/.exec(e??``)?.map(Number)??[];return t!==void 0&&s!==void 0&&t<s?{begin:t,end:s}:void 0}function u({begin:e,end:t}){return[e,t].map(e=>Number(e.toFixed(2))).join(`-`)}function f({file:e,line:t}){return e===null||t===null?void 0:`${e}:${t}`}function g(e){let[,t,s]=/^(.+):(\d{1,9})$/s.exec(e??``)??[];if(t!==void 0)return{file:t,line:Number(s)}}},6658(e,t,s){s.d(t,{v:()=>l});var n=s(5248);let r=300,i=1e3,o=2e3,a=5e3;class l{constructor(e,t){this.store=e,this.isVisible=t,this.readingMs=40}pollNow({refresh:e=!1}={}){clearTimeout(this.timer),this.running?.abort();if(this.isVisible())this.poll(e)}async poll(e){let{signal:t}=this.running=new AbortController,[s]=await Promise.allSettled([n.FH.overview(e?{refresh:1}:{},t)]);if(t.aborted)return;let l=function(e){return!e?o:e.searching||e.runs.some(e=>e.state===`reading`)?r:e.runs.some(e=>e.running)?i:e.runs.length?a:o}(s.status===`fulfilled`?s.value:void 0),c=l===r?this.readingMs:l;this.readingMs=l===r?Math.min(1.25*this.readingMs,r):40,this.timer=setTimeout(()=>this.pollNow(),e?r:c),s.status===`fulfilled`?this.store.receiveOverview(s.value):this.store.loseServer(n.zR(s.reason))}}},216(e,t,s){s.d(t,{F:()=>i});var n=s(5248),r=s(4646);class i{constructor(e,t,s=()=>!1){this.load=e,this.onChange=t,this.isFinal=s}get latest(){return this.loaded?.value}get latestParams(){return this.loaded?.params}get current(){return this.loaded?.key===this.wanted?.key?this.latest:void 0}get error(){return this.answered?.key===this.wanted?.key?this.failure:void 0}get isRefused(){return this.error instanceof n.fk&&this.answered?.revision===this.wanted?.revision}want(e,t){if(e?.run!==this.wanted?.params.run||e&&t.run!==this.wanted?.run)this.running?.abort(),this.running=this.answered=this.loaded=this.failure=void 0;this.wanted=e&&{...t,params:e,key:JSON.stringify(e)},this.startIfNeeded()}startIfNeeded(){if(this.wanted&&!this.running&&this.isOutOfDate(this.wanted))this.run(this.wanted)}isOutOfDate(e){return this.answered?.key!==e.key?!0:this.failure&&!(this.failure instanceof n.fk)?this.answered.contact!==e.contact:this.current!==void 0&&this.isFinal(this.current)?!1:this.answered.revision!==e.revision}async run(e){let{signal:t}=this.running=new AbortController,s=r.A(),[i]=await Promise.allSettled([this.load(e.params,t)]);if(t.aborted){s();return}if(i.status===`fulfilled`)this.loaded={...e,value:i.value};this.failure=i.status===`rejected`?n.zR(i.reason):void 0,this.answered=e,this.running=void 0,s(this.onChange),this.startIfNeeded()}}},7717(e,t,s){s.d(t,{A:()=>i,g:()=>o});var n=s(8881);function r(...e){return(t,s)=>t.command(e[s])}let i={Anywhere:[{keys:[`n`,`p`],label:`Next and previous alert`,run:(e,t)=>e.stepAlert(t===0)},{keys:[`o`],label:`Back to the origin`,run:e=>e.selectFinding(e.finding?.harmful?e.finding:e.firstHarm??e.finding)},{keys:[`g`],label:`Go to a step`,run:e=>{if(!e.hasTimeline)e.showView(`events`);e.command(`go-to-step`)}},{keys:[`[`,`]`],label:`The same tensor a step earlier and later`,run:(e,t)=>e.stepThroughTime(t?1:-1)},{keys:[`/`],label:`Filter the events`,run:e=>{e.showView(`events`),e.command(`search`)}},{keys:n.Vw.map((e,t)=>String(t+1)),label:`Path, Events, Graph, Health, Tensor, Alerts`,run:(e,t)=>e.showView(n.Vw[t]??`path`)},{keys:[`m`],label:`Give the view all the room, or give it back`,run:e=>e.toggleEnlarged()},{keys:[`r`],label:`Choose a run`,run:r(`pick-run`)},{keys:[`c`],label:`Copy a link to this place`,run:r(`copy-link`)},{keys:[`?`],label:`This list`,run:r(`help`)}],Timeline:[{keys:[`w`,`s`],label:`Zoom in and out`,run:r(`zoom-in`,`zoom-out`)},{keys:[`a`,`d`],label:`Pan`,run:r(`pan-left`,`pan-right`)},{keys:[`f`],label:`Show the selected step`,run:e=>e.frameSelection()},{keys:[`0`],label:`Show the whole run, and follow it`,run:r(`zoom-all`)}],"In a pane":[{keys:[`←`,`↑`,`↓`,`→`],label:`Move through events, nodes, layers, steps, elements or lines`},{keys:[`Home`,`End`],label:`First and last`},{keys:[`Shift`,`↑`,`↓`],label:`In the graph, show more inputs and consumers`},{keys:[`Tab`],label:`Next control. Arrow keys move a divider between panes.`}]};function o(e,t){let[s]=t.composedPath(),n=s instanceof HTMLInputElement||s instanceof HTMLSelectElement,r=(t.ctrlKey||t.metaKey||t.altKey)&&!t.getModifierState(`AltGraph`);if(!(n||r||t.defaultPrevented))for(let{keys:s,run:n}of Object.values(i).flat())if(n&&s.includes(t.key))t.preventDefault(),n(e,s.indexOf(t.key))}},5550(e,t,s){s.d(t,{H:()=>l,Y:()=>c});var n=/*#__PURE__*/s(9763),r=/*#__PURE__*/s(1074),i=s(6161),o=s(216),a=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let l=(0,n.q)(Symbol(`store`));class c extends i.WF{resource(e){return new o.F(e,()=>this.requestUpdate())}ask(e,t){let{run:s,freshness:n}=this.store;e.want(s&&t&&{run:s.name,...t},n)}connectedCallback(){super.connectedCallback(),this.unsubscribe=this.store.subscribe(()=>this.requestUpdate())}disconnectedCallback(){super.disconnectedCallback(),this.unsubscribe?.()}}a([(0,r.F)({context:l})],c.prototype,`store`,void 0)},5747(e,t,s){s.d(t,{f:()=>d,i:()=>u});var n=s(5248),r=s(3561),i=s(502),o=/*#__PURE__*/s(7963),a=s(8881),l=s(216);async function c({run,hasAlerts:e},t){return e?(await n.FH.alert({run,position:0},t)).ref:(await n.FH.step({run,step:0},t).catch(()=>n.FH.pick({run,begin:0,end:1},t))).ref}function d(e){return`${e.cause}.${e.ref}`}function h(e){return Object.fromEntries(e.map(e=>[e,void 0]))}function p(e){return Object.fromEntries(Object.entries(e).map(([e,t])=>[e,t||void 0]))}class u{constructor(e,t){this.chosen=e,this.savePlace=t,this.isEnlarged=!1,this.isReport=!1,this.refresh=()=>{},this.listeners=new Set,this.onAnswer=()=>this.update(),this.diagnosisReply=new l.F(n.FH.diagnosis,this.onAnswer),this.firstRef=new l.F(c,this.onAnswer,()=>!0),this.detailReply=new l.F(n.FH.event,this.onAnswer),this.comparisonReply=new l.F(n.FH.comparison,this.onAnswer),this.arrivals=new o.x,this.contacts=0,this.reconnections=0}subscribe(e){this.listeners.add(e);return()=>this.listeners.delete(e)}get run(){let e=e=>this.overview?.runs.find(t=>t.name===e);return e(this.chosen.run)??e(this.overview?.default_run)??this.overview?.runs[0]}get missingRun(){return this.overview?.searching||this.chosen.run===this.run?.name?void 0:this.chosen.run}get newRuns(){return this.run?this.arrivals.after(this.run,this.overview?.runs??[]):[]}get freshness(){let{run:e}=this,t=[this.reconnections,e?.state,e?.revision].join();return{run:o.c(e),revision:t,contact:this.contacts}}get diagnosis(){return this.diagnosisReply.current?.diagnosis??void 0}get diagnosedRun(){return this.diagnosisReply.current?.run}get diagnosisError(){return this.diagnosisReply.error}get firstHarm(){return this.diagnosis?.findings.find(e=>e.harmful)}get finding(){let{firstHarm:e,place:t}=this,s=this.diagnosis?.findings??[],n=s.find(e=>d(e)===t.finding);if(t.ref===void 0)return n??e;let r=this.detailReply.current;if(!r&&!this.detailError)return n??e;let i=s[r?.finding??-1];return n&&(n.ref===t.ref||n.path.some(({ref:e})=>e===t.ref))&&(n.harmful||!i?.harmful)?n:i??(n?.harmful?n:e)}get symptom(){let e=this.diagnosis?.symptoms??[];return e.find(e=>i.zc(e)===this.place.symptom)??(this.finding?void 0:e[0])}get against(){return this.overview?.runs.find(e=>e.name===this.place.against&&e!==this.run)}get againstParams(){let{against:e}=this;return e?.state===`ready`?{against:e.name,revision:e.revision}:void 0}get compared(){let{latest:e,latestParams:t}=this.comparisonReply;return this.against&&t?.against===this.against.name?e:void 0}get comparisonError(){return this.comparisonReply.error}get isAtOpening(){return this.place.ref===void 0}get pickedStep(){let e=Number(this.place.moment);return Number.isInteger(e)?e:void 0}get selectedRef(){return this.place.ref??(this.subject?.ref||this.finding?.ref||this.firstRef.current)}get line(){let{subject:e}=this;return a.A(this.place.source)??(this.isAtOpening&&e?.file?e:void 0)}get detail(){return this.detailError&&!this.detailReply.current?void 0:this.detailReply.latest}get detailError(){return this.detailReply.error}get framePosition(){let{detail:e}=this,t=Number(this.place.frame);return e?.event.ref===this.selectedRef&&e?.stack[t]?t:e?.stack.length?e.focus_frame??0:void 0}get frame(){return this.framePosition===void 0?void 0:this.detail?.stack[this.framePosition]}get pickedLine(){return this.chosenLine}get view(){let{finding:e,place:t,selectedRef:s,run:n}=this;if(n&&!r.Cj(n))return`health`;let i=e!==void 0&&e.path.length>0;if(t.view&&(t.view!==`path`||i))return t.view;let o=s===e?.ref||e?.path.some(({ref:e})=>e===s);return i&&o?`path`:n?.trainings&&!this.firstHarm&&this.isAtOpening?`health`:`events`}get hasTimeline(){return this.view!==`health`||!this.run?.trainings}get filter(){return Object.fromEntries(a._i.flatMap(e=>this.place[e]?[[e,this.place[e]]]:[]))}get zoom(){return a.zw(this.place.zoom)}get placeToShare(){let{place:e,run:t,finding:s,selectedRef:n,view}=this,{symptom:r}=this,o={finding:s&&d(s),symptom:r&&i.zc(r)};return{...e,run:t?.name,...o,ref:this.subject?e.ref:n,view}}setting(e){return this.place[e]}amend(e){let t=a.S$.some(t=>e[t])?this.selectedRef:this.place.ref,s=this.view===`health`?this.view:this.place.view;this.choose({ref:t,view:s,...p(e)},!1)}dismissNewRuns(){this.arrivals.acknowledge(this.overview?.runs??[]),this.redraw()}open(e){this.chosenLine=void 0,this.arrivals.acknowledge(this.overview?.runs??[]),this.move(e,!0)}selectFinding(e){if(!e)return;this.chosenLine=void 0;let t=this.view===`events`||this.view===`alerts`||!this.hasTimeline?`path`:this.view,s=h([`ref`,`symptom`,`against`,...a.S$,...a.sh]);this.choose({...s,finding:d(e),view:t})}selectSymptom(e){this.openHealth({symptom:i.zc(e),against:void 0})}compareWith(e){this.openHealth({against:e})}selectCell(e,t){let{symptom:s}=this;this.chosenLine=void 0;let n={...h(a.S$),...e,symptom:s&&i.zc(s)};this.choose({...n,ref:t??this.selectedRef,view:`health`},t===void 0)}select(e,t=this.place.view){this.chosenLine=void 0,this.choose({...this.selecting(e),view:t})}reveal(e,{keepLine:t=!1,zoom=this.place.zoom}={}){if(!t)this.chosenLine=void 0;this.choose({...this.selecting(e),zoom,view:this.place.view===`path`?void 0:this.place.view})}seek(e,t){this.seeking?.abort();if(!this.run)return;let{signal:s}=this.seeking=new AbortController;e(this.run.name,s).then(e=>s.aborted||t(e),e=>s.aborted||this.showHint(n.zR(e).message))}seekAndReveal(e){this.seek(e,({ref:e})=>this.reveal(e))}goToStep(e){this.seek((t,s)=>n.FH.step({run:t,step:e,ref:this.selectedRef},s),t=>{if(t.step!==e)this.showHint(this.whyNoStep(e,t.step??0));this.reveal(t.ref,{zoom:a.Dv(t)})})}stepThroughTime(e){let{selectedRef:t,detail:s}=this,r=(s?.event.training_step??0)+e;if(t===void 0||r<0)return;this.seekAndReveal((s,i)=>n.FH.nearest({run:s,ref:t,step:r,direction:e},i))}stepAlert(e){let t=this.selectedRef;if(t===void 0)return;let s=this.detailReply.current;this.seek((e,r)=>s?Promise.resolve(s):n.FH.event({run:e,ref:t},r),({next_alert:t,previous_alert:s})=>{let n=e?t:s;n?this.reveal(n):this.showHint(`There is no ${e?`later`:`earlier`} alert.`)})}frameSelection(){let e=this.selectedRef;if(e===void 0)return;this.seek((t,s)=>n.FH.locate({run:t,ref:e},s),e=>this.choose({zoom:a.Dv(e)},!1))}rememberZoom(e){this.chosen={...this.place,run:this.run?.name,zoom:e&&a.Dv(e)},this.savePlace(this.chosen,!1)}setFilter(e){this.choose({...p(e),view:`events`},this.view!==`events`)}showEvents(e){this.setFilter({...h(a._i),...e})}selectFrame(e){this.chosenLine=void 0,this.amend({frame:String(e),source:void 0})}pickLine(e){this.chosenLine=e,this.choose({},!1)}showView(e){this.choose({view:e})}toggleEnlarged(){this.isEnlarged=!this.isEnlarged,this.redraw()}command(e){this.pendingCommand=e,this.redraw(),requestAnimationFrame(()=>{if(this.pendingCommand===e)this.pendingCommand=void 0})}take(e){return this.pendingCommand===e&&(this.pendingCommand=void 0,!0)}showHint(e){clearTimeout(this.hintTimer),this.hint=e;if(e)this.hintTimer=setTimeout(()=>this.showHint(void 0),5e3);this.redraw()}goTo(e){if(a.o0(e,this.chosen))return;this.chosen=e,this.chosenLine=void 0,this.seeking?.abort(),this.update()}receiveOverview(e){if(this.serverError)this.reconnections++;this.contacts++,this.serverError=void 0,this.overview=e;if(!e.searching)this.arrivals.receive(e.runs);let[t,s]=[this.lastRun,this.run];if(t&&s&&o.c(s)!==o.c(t)&&s.start_time>t.start_time)this.showHint(`This is a new run, ${s.title}.`),s.name===this.chosen.run&&this.open({run:s.name});this.update()}loseServer(e){this.serverError=e,this.redraw()}redraw(){for(let e of this.listeners)e()}get place(){return this.chosen.run===this.run?.name?this.chosen:{}}get subject(){let e=this.compared?.comparison.first;return e?{file:e.file,line:e.line,ref:e.b.ref}:this.symptom}openHealth(e){this.chosenLine=void 0,this.choose({...h([`ref`,`finding`,...a.S$,...a.sh]),...e,view:`health`})}selecting(e){let{finding:t}=this;return{ref:e,finding:t&&d(t),symptom:void 0,...e===this.selectedRef?{}:h(a.S$)}}choose(e,t=!0){this.move({...this.place,run:this.run?.name,...e},t)}move(e,t){let s=!a.o0(e,this.chosen);this.chosen=e,this.seeking?.abort(),this.savePlace(e,t&&s),this.update()}whyNoStep(e,t){let s=this.run?.windowed||this.run?.excerpt?`was not kept`:`is not in this run`;return`Step ${r.B4(e)} ${s}. This is the nearest, step ${r.B4(t)}.`}update(){let{freshness:e}=this;this.lastRun=this.run??this.lastRun;let t=this.run?.state===`failed`?void 0:this.run;this.diagnosisReply.want(t&&{run:t.name},e);let s=t?.state===`ready`?this.againstParams:void 0;this.comparisonReply.want(t&&s&&{run:t.name,...s},e);let n=t&&this.diagnosis&&!this.isReport&&!this.finding?.ref&&r.Cj(t)>0;this.firstRef.want(n?{run:t.name,hasAlerts:t.alerts>0}:void 0,e);let i=this.selectedRef;this.detailReply.want(t&&i!==void 0?{run:t.name,ref:i}:void 0,e);this.detailReply.isRefused&&t?.state===`ready`&&!t.running&&this.place.ref!==void 0?this.choose({ref:void 0,...h(a.S$)},!1):this.redraw()}}},3725(e,t,s){let n=s(6161).AH`
  :host {
    display: grid;
  }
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
  .fix {
    display: grid;
    flex: 6;
    grid-template-columns: minmax(0, 1fr);
    gap: 4px;
    align-content: start;
    min-width: 0;
    max-width: 760px;
    margin-left: 12px;
    align-self: stretch;
    padding: 8px 14px 10px;
    border-radius: 6px;
    background: var(--inset);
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
`;s.d(t,[`X`,0,n])},6826(e,t,s){var n=s(6161);let r=n.AH`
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
  .unseen {
    position: absolute;
    overflow: hidden;
    width: 1px;
    height: 1px;
    clip-path: inset(50%);
    white-space: nowrap;
  }
`,i=n.AH`
  .bar {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px 6px;
    min-height: 37px;
    padding: 5px 8px;
    border-bottom: 1px solid var(--border);
  }
  .spacer {
    flex: 1;
  }
  input,
  select,
  .chip {
    min-width: 0;
    height: 26px;
    padding: 0 8px;
    border: 1px solid var(--border);
    border-radius: 5px;
    background: var(--surface);
    color: inherit;
    font: inherit;
    font-size: 12px;
  }
  select {
    padding: 0 2px 0 4px;
    text-overflow: ellipsis;
  }
  input::placeholder {
    color: var(--muted);
  }
  .chip {
    display: inline-flex;
    align-items: center;
    gap: 4px;
    text-decoration: none;
    white-space: nowrap;
  }
  .chip:hover {
    background: var(--hover);
  }
  .chip[aria-pressed='true'],
  .is-set {
    border-color: var(--accent);
    background: var(--selected);
  }
  .message {
    display: grid;
    gap: 8px;
    margin: auto;
    padding: 16px 24px;
    max-width: 520px;
    color: var(--muted);
    text-align: center;
    overflow-wrap: anywhere;
  }
  .message strong {
    color: var(--text);
  }
  .tooltip {
    position: absolute;
    z-index: 2;
    padding: 2px 8px;
    border-radius: 4px;
    background: var(--text);
    color: var(--surface);
    font-size: 12px;
    white-space: nowrap;
    pointer-events: none;
  }
`,o=n.AH`
  :host {
    position: relative;
    display: flex;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
  }
`,a=n.AH`
  header {
    gap: 0;
    padding: 0 4px 0 0;
  }
  [role='tablist'] {
    display: flex;
    flex: 1;
    align-self: stretch;
    min-width: 0;
  }
  [role='tab'] {
    overflow: hidden;
    padding: 0 clamp(6px, 2cqw, 12px);
    color: var(--muted);
    font-weight: 500;
    text-overflow: ellipsis;
  }
  [role='tab']:hover {
    color: var(--text);
  }
  [role='tab'][aria-selected='true'] {
    color: var(--text);
    box-shadow: inset 0 -2px var(--accent);
  }
  [role='tabpanel'] {
    display: grid;
    flex: 1;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr);
    min-height: 0;
  }
`,l=n.AH`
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
`,c=n.AH`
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
`;s.d(t,[`CJ`,0,o,`EB`,0,i,`bH`,0,c,`d2`,0,l,`ir`,0,r,`qJ`,0,a])},3358(e,t,s){s.d(t,{A:()=>r});let n=s(6161).AH`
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
    --harmless: var(--good);
    --warm: #b45309;
    --cool: #0f766e;
    --caution: #805b00;
    --size-ramp: #f4f9d5, #c7e9b4, #7fcdbb, #41b6c4, #1d91c0, #225ea8, #172a74;
    --growth-ramp: var(--hover), var(--warm);
    --all-zero: #59606a;
    --limit: #f0b000;
    --other-run: #a3369b;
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
    --warm: #f5b556;
    --cool: #4fc9bb;
    --caution: #e6c36a;
    --size-ramp: #1c2b59, #22508f, #1d85b4, #41b6c4, #7fcdbb, #c7e9b4, #f4f9d5;
    --all-zero: #8d939c;
    --limit: #e08a00;
    --other-run: #f0a3e6;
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
`;function r(e){let t=n.styleSheet;if(t&&!document.adoptedStyleSheets.includes(t))document.adoptedStyleSheets.push(t);document.documentElement.classList.toggle(`dark`,e)}},2640(e,t,s){var n=s(6161);let r=(0,n.qy)`Run the program with <code>tfdbg run</code>, or dump with
  <code>tensor_debug_mode="FULL_HEALTH"</code>.`,i=(0,n.qy)`<code>tfdbg run</code> and <code>tfdbg.record</code> keep the size of
  every tensor in every step.`,o=(0,n.qy)`<code>tfdbg run --guard</code> keeps the values at the origin of a fault,
  with the batch and the weights. Dumping with <code>tensor_debug_mode="FULL_TENSOR"</code> keeps them all.`;s.d(t,[`HS`,0,o,`ZR`,0,r,`rT`,0,i])},2528(e,t,s){s.d(t,{U:()=>r});var n=/*#__PURE__*/s(783);function r({activate:e=!1,horizontal:t=!1}={}){let[s,r]=t?[`ArrowLeft`,`ArrowRight`]:[`ArrowUp`,`ArrowDown`],i={[s]:-1,[r]:1,Home:-1/0,End:1/0};return t=>{let s=i[t.key];if(s===void 0||t.altKey||t.metaKey)return;let r=[...t.currentTarget.querySelectorAll(`button`)].filter(e=>e.checkVisibility()),o=r.indexOf(t.target);if(o<0)return;t.preventDefault();let a=r[n.q(o+s,0,r.length-1)];a?.focus();if(e)a?.click()}}},7115(e,t,s){s.d(t,{N:()=>l});var n=s(6161),r=s(3561),i=s(6413);s(2608);var o=s(2093),a=s(591);function l({event:e,role:t,place:s,device:l}){let c=e.outputs.find(({health:e})=>e?.finite===!1)??e.outputs[0],d=(e,t=``)=>(0,n.qy)`<span class="tag" title=${t||n.s6}>${e}</span>`;return(0,n.qy)`
    <strong class="clip">${r.aw(e)}</strong>
    ${a.R(r.Lw(e,s),`name muted`)} ${t===`spread`?n.s6:o.b(t)}
    ${e.output_count>1&&e.kind===`execution`?d(`${r.B4(e.output_count)} outputs`):n.s6}
    ${e.iteration===null?n.s6:d(`iter ${r.B4(e.iteration)}`,`Iteration of its loop, from 0`)}
    ${l&&d(l)}
    <span class="step muted">${i.oK(e)}</span>
    <tfdbg-health-pill .health=${c?.health??null}></tfdbg-health-pill>
  `}let c=n.AH`
  ${o.N}
  .row {
    white-space: nowrap;
  }
  .name {
    flex: 1 1 0;
  }
  .step {
    flex: none;
    font-size: 12px;
  }
  .step + tfdbg-health-pill {
    --type-width: 80px;
  }
  @container (width < 600px) {
    .step + tfdbg-health-pill {
      --type-display: none;
    }
  }
  @container (width < 440px) {
    .step {
      display: none;
    }
  }
`;s.d(t,[`T`,0,c])},565(e,t,s){s.d(t,{M8:()=>o,RP:()=>i,cM:()=>a});var n=s(6161),r=s(4192);function i({target:e}){return e.value}function o(e,t,s,o,a){return(0,n.qy)`<input
    class="${e} ${o?`is-set`:``}"
    type="search"
    spellcheck="false"
    aria-label=${t}
    title=${t}
    placeholder=${s}
    .value=${(0,r.V)(o)}
    @input=${e=>a(i(e))}
  />`}function a(e,t,s,o,a){let l=[[``,t],...s];if(!l.some(([e])=>e===o))l.push([o,o]);return(0,n.qy)`<select
    class=${o?`is-set`:``}
    aria-label=${e}
    @change=${e=>a(i(e))}
  >
    ${l.map(([e=``,t])=>(0,n.qy)`<option value=${e} .selected=${(0,r.V)(e===o)}>${t}</option>`)}
  </select>`}},2608(e,t,s){var n=s(6161),r=s(5707),i=s(3561),o=s(5952),a=/*#__PURE__*/s(5461),l=s(6826),c=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let d=class extends n.WF{constructor(){super(...arguments),this.health=null,this.detailed=!1}render(){let{health:e}=this,t=e?o.AR(e):[],s=e?o.MF(e):``,r=t.length?t.map(e=>o.rm(e)).join(`, `):o.Hw(e),l=e?a.nx(e):[],c=[...e?.holds.length?[`elements not counted`]:[],...e&&l.some(({nearsLimit:e})=>e)?[a.XW(e)]:[]],d=[r,l.map(a._c).join(`, `),...c].filter(Boolean).join(`; `),g=s?`${s}: ${d}`:d;return(0,n.qy)`
      <div class="pill" role="img" aria-label=${g} title=${g}>
        <span class="type mono muted clip">${this.detailed?s:e&&o.xr(e)}</span>
        <span class="bar">${o.Kx(t)?t.map(h):function(e){let t=e.filter(o.e2).flatMap(({kind:e})=>[e,`zero`]).map((e,t)=>`var(--${e}) ${t*3}px ${(t+1)*3}px`);return(0,n.qy)`<span style="flex-grow: 1; background: repeating-linear-gradient(120deg, ${t.join()})"></span>`}(t)}</span>
        <span class="labels">
          ${t.length||l.length?n.s6:(0,n.qy)`<span class="muted">${r}</span>`}
          ${this.detailed?[t.map(f),l.map(e=>(0,n.qy)`<span><span class="muted">${e.name}</span> ${p(e)}</span>`),c.map(e=>(0,n.qy)`<span class="muted">${e}</span>`)]:function(e,t){let s=e.filter(o.e2);if(s.length>1)return s.map(e=>u(e,o.cC[e.kind],`several`));if(s[0])return u(s[0],o.rm(s[0],i.Nx));let r=e.find(({kind:e})=>e===`zero`),[a,l]=t.map(e=>p(e,2));return a&&(!r||!l||t.some(({nearsLimit:e})=>e))?(0,n.qy)`<span class="range muted clip">${a}${l?[` … `,l]:n.s6}</span>`:e.length?(0,n.qy)`<span class="muted">${r?o.rm(r,i.Nx):`finite`}</span>`:n.s6}(t,l)}
        </span>
      </div>
    `}static{this.styles=[l.ir,n.AH`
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
        display: var(--type-display, block);
        min-width: var(--type-width, 0);
        max-width: 150px;
        text-align: right;
      }
      .bar {
        display: flex;
        flex: none;
        gap: 1px;
        width: var(--bar-width, 52px);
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
        width: var(--labels-width, 104px);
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
          width: var(--bar-width, 40px);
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
    `]}};c([(0,r.MZ)({attribute:!1})],d.prototype,`health`,void 0),c([(0,r.MZ)({type:Boolean,reflect:!0})],d.prototype,`detailed`,void 0),d=c([r.EM(`tfdbg-health-pill`)],d);function h({kind:e,count:t}){return(0,n.qy)`<span class=${e} style="flex-grow: ${t??1}; background: var(--${e})"></span>`}function p({value:e,nearsLimit:t},s){return(0,n.qy)`<span class=${t?`near-limit`:e===0?`exact-zero`:``}>${a.Fl(e,s)}</span>`}function u(e,t,s=``){return(0,n.qy)`<span class="alarm ${s}" style="color: var(--${e.kind})">${t}</span>`}function f(e){let t=o.rm(e);return(0,n.qy)`<span
    ><span class="swatch" style="background: var(--${e.kind})"></span
    >${o.e2(e)?u(e,t):t}</span
  >`}},4329(e,t,s){s.d(t,{K:()=>r,g:()=>i});var n=s(6161);function r(e){return(0,n.qy)`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${e}></path></svg>`}function i(e,t,s){return(0,n.qy)`<button class="icon-button" aria-label=${t} title=${t} aria-disabled=${!s} @click=${s}>
    ${r(e)}
  </button>`}},3355(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(4192),a=s(3561),l=s(6826),c=/*#__PURE__*/s(2528),d=s(565),h=s(4329),p=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let u=class extends r.WF{constructor(){super(...arguments),this.label=``,this.items=()=>[],this.isOpen=!1,this.filter=``}open(){this.renderRoot.querySelector(`button`)?.focus(),this.list.showPopover()}render(){return(0,r.qy)`
      <button part="opener" class="opener" popovertarget="list" aria-haspopup="menu" title="${this.label}">
        <slot></slot>${h.K(n.W5x)}
      </button>
      <div id="list" popover @beforetoggle=${this.onBeforeToggle} @toggle=${this.onToggle}>
        ${this.isOpen?this.renderItems(this.items()):void 0}
      </div>
    `}renderItems(e){let t=e.filter(({text:e})=>e.toLowerCase().includes(this.filter.toLowerCase())),s=t.filter((e,t)=>t<300||e.isCurrent),n=s.find(({isCurrent:e})=>e)??s[0];return(0,r.qy)`
      ${e.length>=9?(0,r.qy)`<input
              aria-label="Filter the ${this.label.toLowerCase()}"
              placeholder="Filter"
              spellcheck="false"
              .value=${(0,o.V)(this.filter)}
              @input=${e=>this.filter=d.RP(e)}
              @keydown=${e=>this.onFilterKey(e,s[0])}
            />`:void 0}
      ${s.length?(0,r.qy)`<div role="menu" aria-label=${this.label} @keydown=${c.U()}>${s.map((e,t)=>(0,r.qy)`
      ${e.group&&e.group!==s[t-1]?.group?(0,r.qy)`<p class="row label" role="presentation">${e.group}</p>`:void 0}
      <button
        class="row"
        role="menuitem"
        aria-current=${e.isCurrent}
        tabindex=${e===n?0:-1}
        @click=${()=>this.pick(e)}
      >
        ${e.content}
      </button>
    `)}</div>`:(0,r.qy)`<p class="row muted">None.</p>`}
      ${t.length>s.length?(0,r.qy)`<p class="row muted">Type to find the ${a.pq(t.length-s.length,`other`)}.</p>`:void 0}
    `}pick(e){this.list.hidePopover(),e.pick()}onFilterKey(e,t){if(e.key===`Enter`&&t)this.pick(t);else if(e.key===`ArrowDown`)this.list.querySelector(`[tabindex="0"]`)?.focus();else return;e.preventDefault()}onBeforeToggle({newState:e}){this.isOpen=e===`open`,this.filter=``;let{left:t,right:s,bottom:n}=this.getBoundingClientRect(),[r,i]=t<innerWidth/2?[`auto auto ${t}px`,innerWidth-t]:[`${innerWidth-s}px auto auto`,s];this.list.style.cssText=`inset: ${n+4}px ${r}; --room: ${i-12}px; max-height: ${Math.max(160,innerHeight-n-16)}px`}onToggle(){if(!this.isOpen)return;this.list.querySelector(`[aria-current=true]`)?.scrollIntoView({block:`nearest`}),this.list.querySelector(`input, [tabindex="0"]`)?.focus({preventScroll:!0})}static{this.styles=[l.ir,l.bH,l.EB,r.AH`
      :host {
        display: flex;
        min-width: 0;
      }
      .opener {
        display: flex;
        align-items: center;
        gap: 6px;
        min-width: 0;
        padding: 3px 4px 3px 6px;
        border-radius: 5px;
      }
      .opener:hover {
        background: var(--hover);
      }
      #list {
        width: min(var(--menu-width, 620px), var(--room));
        margin: 0;
        padding: 4px 0;
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
        color: inherit;
        box-shadow: var(--shadow);
        scroll-padding-top: 36px;
      }
      input {
        position: sticky;
        top: 0;
        display: block;
        width: calc(100% - 16px);
        margin: 4px 8px;
        box-shadow: 0 0 0 6px var(--surface);
      }
      .row {
        gap: 16px;
        white-space: nowrap;
      }
      .name {
        font-weight: 500;
      }
      .wide {
        flex: 1;
      }
      .aside {
        flex: none;
        font-size: 12px;
      }
    `]}};p([(0,i.MZ)()],u.prototype,`label`,void 0),p([(0,i.MZ)({attribute:!1})],u.prototype,`items`,void 0),p([(0,i.wk)()],u.prototype,`isOpen`,void 0),p([(0,i.wk)()],u.prototype,`filter`,void 0),p([(0,i.P)(`[popover]`)],u.prototype,`list`,void 0),u=p([i.EM(`tfdbg-menu`)],u)},1441(e,t,s){var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=/*#__PURE__*/s(4606),a=/*#__PURE__*/s(4901),l=s(6826),c=s(4329),d=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let h=class extends r.WF{constructor(){super(...arguments),this.folder=null,this.way=`command`,this.copied=!1}get code(){return this.text??a.r(this.way,this.folder)}async copy(){this.copied=await o.D(this.code),setTimeout(()=>this.copied=!1,2e3)}render(){let[e,t]=this.copied?[n.Tfj,`Copied`]:[n.$BT,`Copy the ${this.way}`];return(0,r.qy)`
      <pre><code>${this.code}</code></pre>
      ${c.g(e,t,()=>void this.copy())}
    `}static{this.styles=[l.ir,r.AH`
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
    `]}};d([(0,i.MZ)({attribute:!1})],h.prototype,`folder`,void 0),d([(0,i.MZ)()],h.prototype,`way`,void 0),d([(0,i.MZ)()],h.prototype,`text`,void 0),d([(0,i.wk)()],h.prototype,`copied`,void 0),h=d([i.EM(`tfdbg-recording-snippet`)],h)},2093(e,t,s){s.d(t,{N:()=>o,b:()=>i});var n=s(6161);let r={origin:`A harmful NaN or Inf was made, or first seen, here`,"feeds origin":`The origin made its harmful value from this one`,spread:`It came after a fault, and is not known to be harmless`,harmless:`This value reached no result, applied gradient or variable`};function i(e){return e?(0,n.qy)`<span class="tag" data-role=${e} title=${r[e]}>${e}</span>`:n.s6}let o=n.AH`
  [data-role$='origin'] {
    border-color: var(--nan);
    color: var(--nan);
  }
  [data-role='origin'] {
    background: var(--nan);
    color: var(--surface);
    font-weight: 500;
  }
  [data-role='harmless'] {
    color: var(--harmless);
  }
`},839(e,t,s){var n=s(6161),r=s(5707),i=/*#__PURE__*/s(783),o=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let[a,l]=[8,85],c=class extends n.WF{constructor(){super(),this.name=``,this.horizontal=!1,this.sizesNext=!1,this.addEventListener(`pointerdown`,e=>{this.setPointerCapture(e.pointerId),this.drag={startPx:this.along(e),startPercent:this.percent}}),this.addEventListener(`pointermove`,e=>{if(this.drag)this.shift(this.drag.startPercent,100*(this.along(e)-this.drag.startPx)/this.wholePx)}),this.addEventListener(`lostpointercapture`,()=>this.drag=void 0),this.addEventListener(`dblclick`,()=>this.resize(void 0)),this.addEventListener(`keydown`,e=>this.onKeyDown(e)),this.addEventListener(`focus`,()=>this.announce())}firstUpdated(){this.role=`separator`,this.tabIndex=0,this.ariaOrientation=this.horizontal?`horizontal`:`vertical`,this.ariaLabel=`Size of the ${this.name}`,this.resize(Number(d()?.getItem(this.storageKey))||void 0)}get storageKey(){return`tfdbg.size.${this.name}`}get wholePx(){return this.sizeOf(this.parentElement)||1}get percent(){return 100*this.sizeOf(this.sizesNext?this.nextElementSibling:this.previousElementSibling)/this.wholePx}sizeOf(e){return e?.getBoundingClientRect()[this.horizontal?`height`:`width`]??0}along({clientX:e,clientY:t}){return this.horizontal?t:e}shift(e,t){this.resize(e+(this.sizesNext?-t:t))}resize(e){let t=e===void 0?void 0:i.q(e,a,l).toFixed(2);this.parentElement?.style.setProperty(`--${this.name}-size`,t?`${t}%`:null),t?d()?.setItem(this.storageKey,t):d()?.removeItem(this.storageKey),this.announce()}announce(){this.ariaValueNow=this.percent.toFixed(0)}onKeyDown(e){let t=(this.horizontal?[`ArrowUp`,`ArrowDown`]:[`ArrowLeft`,`ArrowRight`]).indexOf(e.key);if(e.key===`Enter`)this.resize(void 0);else if(t<0)return;else this.shift(this.percent,t?3:-3);e.preventDefault()}static{this.styles=n.AH`
    :host {
      flex: 0 0 8px;
      cursor: col-resize;
      touch-action: none;
      user-select: none;
      outline: none;
    }
    :host([horizontal]) {
      cursor: row-resize;
    }
    :host(:hover),
    :host(:focus-visible) {
      background: linear-gradient(var(--accent) 0 0) center / 2px 100% no-repeat;
    }
    :host([horizontal]:hover),
    :host([horizontal]:focus-visible) {
      background-size: 100% 2px;
    }
  `}};o([(0,r.MZ)()],c.prototype,`name`,void 0),o([(0,r.MZ)({type:Boolean,reflect:!0})],c.prototype,`horizontal`,void 0),o([(0,r.MZ)({type:Boolean,attribute:`sizes-next`})],c.prototype,`sizesNext`,void 0),c=o([r.EM(`tfdbg-splitter`)],c);function d(){try{return localStorage}catch{}}},8140(e,t,s){s.d(t,{g:()=>i});var n=s(6161),r=/*#__PURE__*/s(2528);function i(e,t,s,i){return(0,n.qy)`<div role="tablist" aria-label=${e} @keydown=${r.U({activate:!0,horizontal:!0})}>
    ${t.map(([e,t])=>(0,n.qy)`<button
          id=${e}
          role="tab"
          aria-selected=${e===s}
          aria-controls="panel"
          tabindex=${e===s?0:-1}
          @click=${()=>i(e)}
        >
          ${t}
        </button>`)}
  </div>`}},591(e,t,s){s.d(t,{C:()=>o,R:()=>i});var n=s(6161),r=s(6889);function i(e,t=``){return(0,n.qy)`<span class="tail ${t}" title=${e}><bdi dir="ltr">${e}</bdi></span>`}function o(e){return r.n(e).map((e,t)=>t%2?(0,n.qy)`<code>${e}</code>`:e)}},9949(e,t,s){s.d(t,{Fh:()=>c,c2:()=>d});var n=/*#__PURE__*/s(9165),r=s(6161),i=s(5707),o=s(6826),a=s(4329),l=function(e,t,s,n){var r=arguments.length,i=r<3?t:n===null?n=Object.getOwnPropertyDescriptor(t,s):n,o;if(`object`==typeof Reflect&&`function`==typeof Reflect.decorate)i=Reflect.decorate(e,t,s,n);else for(var a=e.length-1;a>=0;a--)if(o=e[a])i=(r<3?o(i):r>3?o(t,s,i):o(t,s))||i;return r>3&&i&&Object.defineProperty(t,s,i),i};let c={harmful:{label:`Harmful`,path:n.lTU,color:`var(--nan)`},harmless:{label:`Harmless`,path:n.rvk,color:`var(--good)`},clean:{label:`Clean`,path:n.NG3,color:`var(--good)`},symptoms:{label:`Symptoms`,path:n.Znq,color:`var(--caution)`},unknown:{label:`Unknown`,path:n.wRd,color:`var(--caution)`},reading:{label:`Reading`,path:n.MoT,color:`var(--muted)`},failed:{label:`Unreadable`,path:n.rZW,color:`var(--caution)`}};function d(e){return e.state!==`ready`?e.state:e.symptoms&&e.verdict!==`harmful`?`symptoms`:e.verdict??`reading`}let h=class extends r.WF{constructor(){super(...arguments),this.status=`reading`}render(){let{label:e,path:t,color:s}=c[this.status];return(0,r.qy)`<span style="color: ${s}">${a.K(t)}${e}</span>`}static{this.styles=[o.ir,r.AH`
      :host {
        flex: none;
      }
      span {
        display: flex;
        align-items: center;
        gap: 4px;
        font-weight: 500;
      }
    `]}};l([(0,i.MZ)()],h.prototype,`status`,void 0),h=l([i.EM(`tfdbg-verdict-badge`)],h)}},t={};function s(n){var r=t[n];if(r!==void 0)return r.exports;var i=t[n]={exports:{}};return e[n](i,i.exports,s),i.exports}s.m=e;var o=[];s.O=(e,t,n)=>{if(t){o.push([t,n]);return}for(var r=0;r<o.length;r++){let[t,n]=o[r];var i=!0;for(var a=0;a<t.length;a++)s.O.j(t[a])?t.splice(a--,1):i=!1;if(i){o.splice(r--,1);var l=n();if(l!==void 0)e=l}}return e},s.d=(e,t)=>{if(Array.isArray(t)){var n=0;while(n<t.length){var r=t[n++],i=t[n++],o={enumerable:!0,[i?`get`:`value`]:i||t[n++]};if(!s.o(e,r))Object.defineProperty(e,r,o)}}else for(var r in t)if(s.o(t,r)&&!s.o(e,r))Object.defineProperty(e,r,{enumerable:!0,get:t[r]})},s.f={},s.e=e=>{var t=[];return s.f.j(e,t),Promise.all(t)},s.o=(e,t)=>Object.hasOwn(e,t),s.r=e=>Object.defineProperties(e,{[Symbol.toStringTag]:{value:`Module`},__esModule:{value:!0}});export{s as __webpack_require__,i as render};var a={codemirror:()=>import("./codemirror.js"),"source-editor":()=>import("./source-editor.js"),"graph-layout":()=>import("./graph-layout.js")},l={index:0},c=e=>{let{__webpack_esm_ids__:t,__webpack_esm_modules__:n,__webpack_esm_runtime__:r}=e;var i,o=0;Object.assign(s.m,n);if(r)r(s);for(;o<t.length;o++){i=t[o];if(s.o(l,i)&&l[i])l[i][0]();l[i]=0}s.O()};s.f.j=(e,t)=>{var n=s.o(l,e)?l[e]:void 0;if(n!==0)if(n)t.push(n[1]);else{var r=Promise.race([a[e]().then(c,t=>{if(l[e]!==0)l[e]=void 0;throw t}),new Promise(t=>n=l[e]=[t])]);t.push(n[1]=r)}},s.C=c,s.O.j=e=>l[e]===0;import*as n from"./libraries.js";s.C(n);let r=s.O(void 0,[`libraries`],()=>s(1440)),i=s.O(r).X;